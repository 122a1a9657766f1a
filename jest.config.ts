/** @jest-config-loader-options {"transpileOnly": true} */
import type { Config } from "jest";

const config: Config = {
  testEnvironment: "node",
  roots: ["<rootDir>/src", "<rootDir>/properties"],
  testMatch: ["**/*.test.ts"],
  // These need more than Node. "npm run test:external" overrides this list.
  testPathIgnorePatterns: ["/node_modules/", "<rootDir>/properties/external/"],
  modulePathIgnorePatterns: ["/fixtures/"],
  transform: { "\\.ts$": ["ts-jest", { tsconfig: { rootDir: ".", isolatedModules: true } }] },
  // Most tests wait for a child process, so no core need be kept free for Jest itself.
  maxWorkers: "100%",
  testTimeout: 180_000,
};

module.exports = config;
