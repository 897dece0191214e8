import type { Expect, Rules, Table } from '../../kit.js';
import type { CodexEvent, Item } from './schema.js';

/** Many items appear only as completed, so none has to be started. */
export function codexRules(expect: Expect): Rules<Partial<Table<CodexEvent, 'type'>>> {
  const ending = 'a turn ends with turn.completed or turn.failed';
  /** For each item of the turn, whether it has completed. */
  const items = new Map<string, boolean>();
  let phase: 'between' | 'thread' | 'turn' = 'between';

  const checkItem = ({ type, item }: { type: string; item: Item }) => {
    // Warnings about the configuration come before the turn.
    if (item.type === 'error' || !expect(phase === 'turn', 'an item belongs to a turn')) return;
    if (expect(!items.get(item.id), "nothing follows an item's completion")) {
      expect(type !== 'item.started' || !items.has(item.id), 'an item starts once');
      items.set(item.id, type === 'item.completed');
    }
  };
  const enter = (next: typeof phase) => () => {
    if (next === 'between') expect(phase === 'turn', 'a turn starts before it ends, and ends once');
    else expect(phase !== 'turn', ending);
    phase = next;
    items.clear();
  };

  return {
    on: {
      'thread.started': enter('thread'),
      'turn.started': enter('turn'),
      'item.started': checkItem,
      'item.updated': checkItem,
      'item.completed': checkItem,
      'turn.completed': enter('between'),
      'turn.failed': enter('between'),
    },
    end: () => expect(phase === 'between', ending),
  };
}
