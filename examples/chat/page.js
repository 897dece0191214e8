import { HttpAgent } from '@ag-ui/client';

const agent = new HttpAgent({ url: '/chat' });
const [list, question, form] = ['#messages', '#question', 'form'].map((selector) => document.querySelector(selector));

function itemOf({ role, content = '', toolCalls = [] }) {
  const calls = toolCalls.map((call) => `${call.function.name} ${call.function.arguments}`);
  return Object.assign(document.createElement('li'), { textContent: `${role}: ${[content, ...calls].join(' ')}` });
}

async function run(input) {
  question.hidden = form.hidden = true;
  await agent.runAgent(input);
  question.hidden = agent.pendingInterrupts.length === 0;
  form.hidden = !question.hidden;
}

agent.subscribe({ onMessagesChanged: ({ messages }) => list.replaceChildren(...messages.map(itemOf)) });

form.onsubmit = (event) => {
  event.preventDefault();
  agent.addMessage({ id: crypto.randomUUID(), role: 'user', content: form.prompt.value });
  form.reset();
  void run();
};

for (const button of question.children) {
  const answer = ({ id }) => ({ interruptId: id, status: 'resolved', payload: { approved: button.value === 'yes' } });
  button.onclick = () => run({ resume: agent.pendingInterrupts.map(answer) });
}
