import { expect, test } from 'vitest';
import { check, order } from './catalog-plans.ts';

const catalog = [
  { id: 'orders.get', effect: 'read' },
  ...[
    'payments.refund',
    'sendEmail',
    'orders.cancel',
    'create_issue',
    'create_report',
    'delete_email',
    'book_flight',
    'http.request',
  ].map((id) => ({ id })),
];
const final = (prompt) => ({ id: 'answer', kind: 'final', prompt });
const call = (toolId) => ({ id: 'act', kind: 'tool-call', toolId });

test.each([
  ['Tell the user the refund has been issued.', 'payments.refund'],
  ['Tell the user that the refund for order {{order.id}} was successfully processed.', 'payments.refund'],
  ['Confirm that the customer has been refunded.', 'payments.refund'],
  ['Send the e-mail', 'sendEmail'],
  ['Summarize the order and send an email to the customer.', 'sendEmail'],
  ['Be brief. Let the user know we have cancelled the order.', 'orders.cancel'],
  ['Tell the user their order has been canceled.', 'orders.cancel'],
  ['Please file an issue about the damage.', 'create_issue'],
  ['Say the flight has been booked.', 'book_flight'],
])('%s', (prompt, tool) => {
  expect(check([order, final(prompt)], catalog).errors).toMatchObject([
    { code: 'prose-claimed-mutation', path: '/steps/1/prompt', suggestions: [tool] },
  ]);
  expect(check([order, call(tool), final(prompt)], catalog).codes).toEqual([]);
});

test.each([
  'Draft an e-mail. Say the refund has been issued.',
  'Write a reply saying the order has been cancelled.',
  'Has the refund been issued?',
  'Tell the user whether the refund has been issued.',
  'Do not send the e-mail.',
  "Tell the user the refund hasn't been issued.",
  'If it is damaged, cancel the order.',
  'Tell the user the order was cancelled.',
  'Summarize the e-mails that were sent.',
  'Tell the user to print the label and send an email to support.',
  'Offer to refund the order.',
  'Create a report of the damage.',
  'Create an issue title.',
  'Remove the emails from the text.',
  'Send the user a summary.',
  'Explain the banner "Your refund has been issued".',
  'The order was cancelled. Explain the policy.',
  'Tell the user the parcel has been sent.',
])('%s is no claim', (prompt) => expect(check([order, final(prompt)], catalog).codes).toEqual([]));

test("neither the user's words nor their echo are a claim", () => {
  const context = { userMessage: 'Send the e-mail. My order has been cancelled.' };
  expect(check([order, final('Say sorry that the order has been cancelled.')], catalog, context).codes).toEqual([]);
});

test('a tool of no clear purpose may be making the write', () => {
  expect(check([call('http.request'), final('Send the e-mail.')], catalog).codes).toEqual([]);
});

test('an agent needs the tool, and gets one error', () => {
  const agent = {
    id: 'a',
    kind: 'agent-call',
    role: 'correspondent',
    prompt: 'Send the e-mail.',
    description: 'Send the e-mail',
  };
  expect(check([agent], catalog).codes).toEqual(['prose-claimed-mutation']);
  expect(check([{ ...agent, toolIds: ['sendEmail'] }], catalog).codes).toEqual([]);
});
