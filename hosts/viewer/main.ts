import type { ViewData } from './data.js';
import { mount } from './viewer.js';

const packed = await fetch(`data:application/gzip;base64,${document.getElementById('data')?.textContent}`);
// The command that wrote this page wrote its data too, so there is nothing to check.
const data: ViewData = await new Response(packed.body?.pipeThrough(new DecompressionStream('gzip'))).json();

document.title = `${data.name} · agent-rx`;
mount(data, document.body);
