import { type Decoder, type Decoding, type Lane, Recent, type Table } from '../../kit.js';
import { AgentReader } from './decodeAgent.js';
import { metadataOf } from './decodeText.js';
import type { MakaioEvent } from './schema.js';

/** Several agents can share a bus, so each event goes to the reader of the agent that it names. */
export function makaioDecoder(_: Lane, stream: Decoding): Decoder<Table<MakaioEvent, 'subject'>> {
  const agents = new Recent<string, AgentReader>(stream.limits.open + 1);

  function agentOf({ agentId, occurredAt }: { agentId: string; occurredAt?: number }): AgentReader {
    stream.at = occurredAt;
    const agent = agents.get(agentId) ?? new AgentReader(agentId, stream);
    // An agent in the middle of a turn keeps its place; one that starts a turn becomes the most recent.
    if (!agent.lane.open) agents.set(agentId, agent);
    return agent;
  }
  const native = (event: MakaioEvent) => agentOf(event.payload).lane.native(event);

  return {
    flush: () => agents.forEach((agent) => void agent.flush()),
    on: {
      'agent.user_message.sent': ({ payload }) => agentOf(payload).sent(payload),
      'agent.user_message.acknowledged': (event) => agentOf(event.payload).opened(event),
      'agent.turn.started': (event) => agentOf(event.payload).opened(event),
      'agent.turn.completed': (event) => agentOf(event.payload).closing(event),
      'agent.user_message.completed': (event) => agentOf(event.payload).closing(event),
      'agent.complete': (event) => agentOf(event.payload).closing(event),

      'agent.message_delta': ({ payload }) =>
        payload.text && agentOf(payload).speaking(payload).text.delta('text', payload.text, payload),
      'agent.reasoning_delta': ({ payload }) =>
        payload.content && agentOf(payload).speaking(payload).text.delta('reasoning', payload.content, payload),
      'agent.message': ({ subject, payload }) =>
        agentOf(payload).turn(payload).text.copy('text', 'whole', payload.content, payload, { subject }),
      'agent.reasoning': ({ subject, payload }) =>
        agentOf(payload).turn(payload).text.copy('reasoning', 'whole', payload.content, payload, { subject }),
      'agent.step.started': ({ payload }) => {
        const agent = agentOf(payload);
        if (payload.stepType === 'tool_use') agent.calling(payload).tools.stepStarted(payload);
        else agent.speaking(payload).text.started(payload.stepType, payload);
      },
      'agent.step.finished': (event) => {
        const { subject, payload } = event;
        const { content, stepType, blockIndex } = payload;
        const agent = agentOf(payload);
        if (content.type === 'text' || content.type === 'reasoning') {
          const form = { subject, stepType, blockIndex };
          agent.turn(payload).text.copy(content.type, 'step', content.content, payload, form, metadataOf(content));
        } else if (content.type === 'tool_output' || content.type === 'tool_call') {
          agent.turn(payload).tools.stepFinished(payload);
        } else native(event);
      },
      'agent.usage': ({ payload }) => agentOf(payload).usage(payload),

      'agent.tool.use': ({ payload }) => agentOf(payload).calling(payload).tools.use(payload),
      'agent.tool.started': ({ payload }) => agentOf(payload).turn(payload).tools.started(payload),
      'agent.tool.output': ({ payload }) => agentOf(payload).turn(payload).tools.output(payload),
      'agent.tool.completed': ({ payload }) => agentOf(payload).turn(payload).tools.completed(payload),
      'agent.toolApprove': ({ payload, response }) => {
        const { tools } = agentOf(payload).turn(payload);
        if (response) tools.answer(payload, response);
        else tools.ask(payload);
      },

      'agent.started': (event) => {
        agentOf(event.payload).useModel(event.payload.model);
        native(event);
      },
      'agent.model.changed': (event) => {
        agentOf(event.payload).useModel(event.payload.newModel);
        native(event);
      },
      'agent.idle': (event) => {
        agentOf(event.payload).idle();
        native(event);
      },
      'agent.session.closed': (event) => {
        agentOf(event.payload).sessionClosed(event.payload.reason);
        native(event);
      },
      'agent.contextWindow.updated': native,
      'agent.cwd.changed': native,
      'agent.credential.change': native,
      'agent.cwd.change': native,
      'agent.getCapabilities': native,
      'agent.model.change': native,
      'agent.sendMessage': native, // `user_message.sent` follows, with the same prompt.
      'agent.validateModelChange': native,
    },
  };
}
