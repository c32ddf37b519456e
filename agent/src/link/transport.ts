import { AGENT_NAMESPACE, type Frame } from "@warpwatch/model";
import { NodeWebSocket } from "socket.io-client";

/** Engine.IO's message is a 4, and Socket.IO's event a 2. */
const FRAME_START = `42${AGENT_NAMESPACE},["frame",`;
const AS_TEXT = { binary: false };

/** A WebSocket with a short way for each second's frame, past queues and encoders that cost as much as sending it. */
export class FrameTransport extends NodeWebSocket {
  /** Only while it is `writable`, or the frame would overtake what waits. */
  sendFrame(frame: Frame): void {
    // A buffer goes out in one write with its header, and a string in two.
    this.ws.send(Buffer.from(`${FRAME_START}${JSON.stringify(frame)}]`), AS_TEXT);
  }
}
