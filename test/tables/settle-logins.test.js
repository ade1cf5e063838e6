// Each login dispute, through the recorder.
import { test } from "vitest";
import { expectRuling, recorded } from "../support/disputes/login-files.js";
import { LOGIN_DISPUTES } from "../support/disputes/logins.js";

const disputes = Object.entries(LOGIN_DISPUTES).filter(([, { only }]) => only !== "har");

test.for(disputes)("%s", ([, dispute]) => expectRuling(recorded, dispute));
