import * as acp from '@agentclientprotocol/sdk';

/** The agent's end of one connection, and the client's. */
export function pipes() {
  const [toAgent, toClient] = [new TransformStream(), new TransformStream()];
  return [acp.ndJsonStream(toClient.writable, toAgent.readable), acp.ndJsonStream(toAgent.writable, toClient.readable)];
}
