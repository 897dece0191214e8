export { type FromAcpOptions, fromAcpAgent } from './fromAcpAgent.js';
export { acpStream, type ServeAcpOptions, serveAcp } from './serveAcp.js';
