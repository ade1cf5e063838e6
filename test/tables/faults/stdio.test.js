import { testFaultsOver } from "./table.js";

testFaultsOver("stdio");
