// A contender loads what it needs, and gives the job. The job gives a function for its answer, which is not timed.
import { createParser } from 'eventsource-parser';

// No request is made: every client is given a `fetch` that answers from memory.
const baseURL = 'http://127.0.0.1/';
const client = (fetch) => ({ apiKey: 'none', baseURL, fetch });
const request = { model: 'model', max_tokens: 1000, messages: [{ role: 'user', content: 'Hi' }] };

async function drain(body) {
  const chunks = [];
  for await (const chunk of body) chunks.push(chunk);
  return () =>
    String(Buffer.concat(chunks))
      .match(/(?<=^data: )\{.*/gm)
      .map((line) => JSON.parse(line))
      .flatMap(({ type, delta }) => (type === 'text-delta' ? delta : []))
      .join('');
}

function parserFor(take) {
  const decoder = new TextDecoder();
  const parser = createParser({ onEvent: ({ data }) => data === '[DONE]' || take(JSON.parse(data)) });
  return (chunk) => parser.feed(decoder.decode(chunk, { stream: true }));
}

const deltaIn = {
  anthropic: (event) => event.delta?.text,
  openai: (event) => event.choices[0].delta.content,
  aiSdk: (event) => event.delta,
  agUi: (event) => event.delta,
  any: () => '',
};

async function ours(stream) {
  const [core, operators, dialects, rxjs] = await Promise.all(
    ['agent-rx', 'agent-rx/operators', 'agent-rx/dialects', 'rxjs'].map((name) => import(name)),
  );
  const source =
    { openai: dialects.openaiChat, aiSdk: dialects.aiSdk, agUi: dialects.agUi }[stream] ?? dialects.anthropic;
  const lastOf = async (fetch, operator) =>
    rxjs.lastValueFrom(core.readEvents(await fetch()).pipe(operators.decode(source), operator));
  return { ...core, ...operators, ...dialects, source, lastOf };
}

async function piAi(fetch) {
  const { stream } = await import('@earendil-works/pi-ai/api/anthropic-messages');
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const model = {
    id: 'model',
    api: 'anthropic-messages',
    provider: 'anthropic',
    baseUrl: baseURL,
    input: ['text'],
    cost,
    maxTokens: 1000,
    contextWindow: 100_000,
  };
  return () => stream(model, { messages: [{ role: 'user', content: 'Hi', timestamp: 0 }] }, client(fetch));
}

export const contenders = {
  relay: {
    async 'agent-rx'(fetch, stream) {
      const { translateStream, source, aiSdk } = await ours(stream);
      return async () => drain((await fetch()).body.pipeThrough(translateStream(source, aiSdk)));
    },
    floor: (fetch, stream) => async () => {
      const encoder = new TextEncoder();
      let text = '';
      const feed = parserFor((event) => {
        text += `data: ${JSON.stringify({ type: 'text-delta', id: '0', delta: deltaIn[stream](event) ?? '' })}\n\n`;
      });
      function transform(chunk, output) {
        feed(chunk);
        output.enqueue(encoder.encode(text));
        text = '';
      }
      return drain((await fetch()).body.pipeThrough(new TransformStream({ transform })));
    },
    async streamText(fetch, stream) {
      const { streamText } = await import('ai');
      const model =
        stream === 'openai'
          ? (await import('@ai-sdk/openai')).createOpenAI(client(fetch)).chat('model')
          : (await import('@ai-sdk/anthropic')).createAnthropic(client(fetch))('model');
      return () => drain(streamText({ model, prompt: 'Hi', maxOutputTokens: 1000 }).toUIMessageStreamResponse().body);
    },
  },

  fold: {
    async 'agent-rx'(fetch, stream) {
      const { lastOf, toTranscript } = await ours(stream);
      return async () => {
        const messages = await lastOf(fetch, toTranscript());
        return () => messages[0].parts[0].text;
      };
    },
    floor: (fetch, stream) => async () => {
      let text = '';
      const feed = parserFor((event) => {
        text += deltaIn[stream](event) ?? '';
      });
      for await (const chunk of (await fetch()).body) feed(chunk);
      return () => text;
    },
    async readUIMessageStream(fetch) {
      const { DefaultChatTransport, readUIMessageStream } = await import('ai');
      return async () => {
        const stream = await new DefaultChatTransport({ fetch }).sendMessages({ chatId: 'chat', messages: [] });
        let last;
        for await (const message of readUIMessageStream({ stream })) last = message;
        return () => last.parts.at(-1).text;
      };
    },
    async HttpAgent(fetch) {
      const { HttpAgent } = await import('@ag-ui/client');
      return async () => {
        const { newMessages } = await new HttpAgent({ url: baseURL, fetch }).runAgent();
        return () => newMessages[0].content;
      };
    },
    async '@tanstack/ai'(fetch) {
      const { StreamProcessor } = await import('@tanstack/ai/client');
      return async () => {
        const processor = new StreamProcessor();
        const feed = parserFor((event) => processor.processChunk(event));
        for await (const chunk of (await fetch()).body) feed(chunk);
        return () => processor.getMessages()[0].parts[0].content;
      };
    },
    async openai(fetch) {
      const openai = new (await import('openai')).default(client(fetch));
      return async () => {
        const { choices } = await openai.chat.completions.stream(request).finalChatCompletion();
        return () => choices[0].message.content;
      };
    },
    async '@anthropic-ai/sdk'(fetch) {
      const anthropic = new (await import('@anthropic-ai/sdk')).default(client(fetch));
      return async () => {
        const { content } = await anthropic.messages.stream(request).finalMessage();
        return () => content[0].text;
      };
    },
    async 'pi-ai'(fetch) {
      const stream = await piAi(fetch);
      return async () => {
        let last;
        for await (const event of stream()) last = event;
        return () => last.message?.content[0].text ?? last.error.errorMessage;
      };
    },
  },

  preview: {
    async 'agent-rx'(fetch, stream) {
      const { lastOf, partialArgs } = await ours(stream);
      return async () => {
        const { partial } = await lastOf(fetch, partialArgs());
        return () => JSON.stringify(partial);
      };
    },
    async 'pi-ai'(fetch) {
      const stream = await piAi(fetch);
      return async () => {
        let partial;
        for await (const event of stream()) partial = event.partial?.content[0]?.arguments ?? partial;
        return () => JSON.stringify(partial);
      };
    },
  },
};
