/** Event streams over Streamable HTTP. */
import { defineClauses } from "../../spec/define.ts";

export const streamClauses = defineClauses("streams", {
  answered: {
    binds: "server",
    at: "d1lb77 npv96z 4ttpm3 3g3xgz gmtvu6",
    summary: "The stream that a request opens brings its response before it ends.",
  },
  closedAfterAnswer: {
    binds: "server",
    at: "s4unxb 10gjmd hdn3r2 e5111y",
    summary: "A request's stream ends once the response is out.",
  },
  messagesBeforeAnswer: {
    binds: "server",
    at: "lwe6tr zltwva",
    summary: "Requests and notifications can come ahead of the response on its stream.",
  },
  related: {
    binds: "server",
    at: "m42ul4 3bo9ge",
    summary: "What a request's stream carries has to do with that request.",
  },
  unbuffered: {
    binds: "server",
    at: "lsedk8",
    summary:
      "An event stream comes with `X-Accel-Buffering: no`, so that proxies pass it on at once.",
  },
  keepAlive: {
    binds: "server",
    at: "02d7qu",
    level: "MAY",
    summary: "A quiet stream can be kept open with comment lines.",
  },
  commentsIgnored: {
    binds: "client",
    at: "xf5igw",
    level: "SHOULD",
    summary: "A client passes over a stream's comment lines.",
  },
  primed: {
    binds: "server",
    at: "057te3",
    summary:
      "A stream opens with an event that has an id and no data, so that the client can resume.",
  },
  mayDisconnect: {
    binds: "server",
    at: "dclivx 3msdxw ps0h22 s6uo6v",
    summary:
      "A server can close a GET stream, an expired session's stream, or a connection that can be resumed.",
  },
  retryBeforeDisconnect: {
    binds: "server",
    at: "2dzjdt tenyvl",
    summary: "A server that closes the connection of an unfinished stream first sends `retry`.",
  },
  retryRespected: {
    binds: "client",
    at: "110wg7",
    summary: "A client waits as long as `retry` says before it reconnects.",
  },
  polled: {
    binds: "client",
    at: "szjpmg",
    summary: "A client reconnects to a stream whose connection the server has closed.",
  },
  disconnectIsNotCancel: {
    binds: "server",
    at: "ygjj4f",
    summary: "A server does not take a lost connection for a cancellation.",
    unseen: "Whether the work went on shows only in a tool's effects.",
  },
  cancelExplicitly: {
    binds: "client",
    at: "81rqkq",
    summary: "A client that wants to cancel says so in a notification.",
  },
  getCarriesMessages: {
    binds: "server",
    at: "kn26cd",
    summary: "A server can send requests and notifications on the GET stream.",
  },
  getUnrelated: {
    binds: "server",
    at: "autsjc",
    summary: "The GET stream carries nothing about a request that is under way.",
  },
  noResponseOnGet: {
    binds: "server",
    at: "9v7iwl",
    summary: "A GET stream carries no response, unless it resumes a request's stream.",
  },
  clientMayClose: {
    binds: "client",
    at: "gbo5m7",
    summary: "A client can close a stream whenever it likes.",
  },
  several: {
    binds: "client",
    at: "c5u8kw",
    summary: "A client can hold several streams open at once.",
  },
  noBroadcast: {
    binds: "server",
    at: "snnqex",
    summary: "Each message goes out on one stream only.",
  },
  resumable: {
    binds: "server",
    at: "y5umav qrpybr fpc12k 4cybx6",
    summary: "A server can number its events, and replay those that a client missed.",
  },
  eventIdsUnique: {
    binds: "server",
    at: "kp5bs7",
    summary: "No two events of a session share an id.",
  },
  eventIdsNameStream: {
    binds: "server",
    at: "f5o7ff",
    summary: "An event's id tells the server which stream it came from.",
    unseen: "Ids are opaque to everyone but the server.",
  },
  resumedByGet: {
    binds: "client",
    at: "dbrfuo 2n9r2l",
    summary: "A client resumes with a GET that names its last event in `Last-Event-ID`.",
  },
  replayOwnStream: {
    binds: "server",
    at: "5sexw6",
    summary: "A resumed stream replays nothing that belongs to another stream.",
  },
  reissuedWithNewId: {
    binds: "client",
    at: "ievnlz",
    summary: "A request lost with its stream is sent again as a new request, under a new id.",
  },
});
