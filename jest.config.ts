/** @jest-config-loader-options {"transpileOnly": true} */
import type { Config } from "jest";

// Given extra certificates, Node parses all that it has at each start, which trebles that. Only a registry needs them.
if (!process.argv.includes("--roots=properties/external")) delete process.env.NODE_EXTRA_CA_CERTS;

const config: Config = {
  testEnvironment: "node",
  roots: ["<rootDir>/src", "<rootDir>/properties"],
  testMatch: ["**/*.test.ts"],
  // These need more than Node. "npm run test:external" overrides this list.
  testPathIgnorePatterns: ["/node_modules/", "<rootDir>/properties/external/"],
  modulePathIgnorePatterns: ["/fixtures/"],
  transform: { "\\.ts$": "<rootDir>/properties/testing/transform.js" },
  globalSetup: "<rootDir>/properties/testing/shared-cli/start.js",
  // Most tests wait for a child process, so no core need be kept free for Jest itself.
  maxWorkers: "100%",
  testTimeout: 180_000,
};

module.exports = config;
