import type { Config } from "jest";

const config: Config = {
  testEnvironment: "node",
  roots: ["<rootDir>/src", "<rootDir>/properties"],
  testMatch: ["**/*.test.ts"],
  modulePathIgnorePatterns: ["/fixtures/"],
  transform: { "\\.ts$": ["ts-jest", { tsconfig: { rootDir: ".", isolatedModules: true } }] },
  testTimeout: 180_000,
};

module.exports = config;
