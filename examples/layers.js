// One model call, climbing from the model layer to the session layer.
import { observeModel } from 'agent-rx';
import { scriptedModel } from 'agent-rx/hosts';
import { modelToStrategy, strategyToSession } from 'agent-rx/operators';
import { tap } from 'rxjs';

const model = scriptedModel([{ think: 'Greet.', say: 'Hello', usage: { promptTokens: 1000, outputTokens: 200 } }]);
const show = (layer) => tap((event) => console.log(layer.padEnd(9), JSON.stringify(event)));

observeModel(model, { messages: [{ role: 'user', text: 'Hi' }], tools: [], toolUseEnabled: false })
  .pipe(
    show('model'),
    modelToStrategy({ model: model.id }),
    show('strategy'),
    strategyToSession({ prices: { [model.id]: { input: 3, output: 15 } } }),
    show('session'),
  )
  .subscribe();
