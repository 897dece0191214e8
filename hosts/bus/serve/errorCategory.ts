import type { Payload } from '../../../lib/dialects/makaio/schema.js';
import type { Failure } from '../../../lib/events/schema.js';

type Category = NonNullable<Payload<'agent.complete'>['errorCategory']>;

/** An HTTP status, where the words around it say that it is one. */
const status = (codes: string) => String.raw`(^|\b(http|status|code|error)\W{1,3})(${codes})\b`;

/** Quota comes first, since providers also send it with the status 429. */
const signs: [Category, RegExp][] = [
  ['quota_exceeded', /(?<!disk )quota.exceeded|insufficient.quota|exceeded your (current )?quota|credit balance/i],
  ['rate_limit', new RegExp(`rate.?limit|too many requests|resource.exhausted|${status('429')}`, 'i')],
  [
    'auth',
    new RegExp(
      `^auth$|authentication|unauth(orized|enticated)|(invalid|incorrect|no)\\W?(x-)?.?api.key|${status('401|403')}`,
      'i',
    ),
  ],
  ['model_unavailable', new RegExp(`overloaded|model.(not.found|unavailable)|${status('503|529')}`, 'i')],
];

/** Most frameworks pass on only the provider's words, so those are read when the code says nothing. */
export function categorize({ code = '', message }: Failure): Category | undefined {
  const find = (text: string) => signs.find(([, sign]) => sign.test(text))?.[0];
  return find(code) ?? find(message);
}
