import { testFaultsOver } from "./table.js";

testFaultsOver("http", "sse");
