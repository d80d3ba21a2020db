import { Markers, type Move, Stage } from './stage.ts';

const REDACTED = '[REDACTED]';
const WINDOW = 256;

interface SecretKind {
  /** What one starts with, at the start of a word. */
  readonly starts: readonly string[];
  /** The characters that may follow. */
  readonly characters: string;
  /** Matches the start and up to WINDOW of those characters if they are a secret. Its first group is kept. */
  readonly shape: RegExp;
}

const KEY = '[\\w-]';
const PEM_LABELS = ['', 'RSA ', 'EC ', 'DSA ', 'OPENSSH ', 'ENCRYPTED '].map((kind) => `${kind}PRIVATE KEY`);
const AWS_SECRET_NAMES = ['aws_secret_access_key', 'AWS_SECRET_ACCESS_KEY', 'SecretAccessKey'];

/** Only credentials that announce themselves: a guess from entropy would also eat hashes and ids. */
const KINDS: readonly SecretKind[] = [
  { starts: ['sk-'], characters: KEY, shape: /^()sk-((proj|ant|or|svcacct|admin|live|test)-[\w-]{16}|\w{20})[\w-]*/ },
  { starts: ['sk_live_', 'sk_test_', 'rk_live_', 'whsec_'], characters: '\\w', shape: /^()\w{24,}/ },
  { starts: ['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'github_pat_'], characters: '\\w', shape: /^()\w{30,}/ },
  { starts: ['hf_', 'npm_', 'gsk_', 'xai-'], characters: '\\w', shape: /^()[a-z]+[_-][A-Za-z\d]{30,}/ },
  { starts: ['glpat-', 'xoxb-', 'xoxp-', 'xoxa-', 'xapp-'], characters: KEY, shape: /^()[\w-]{24,}/ },
  { starts: ['AIza', 'ya29.', 'pypi-AgE'], characters: KEY, shape: /^()[\w.-]{35,}/ },
  { starts: ['AKIA', 'ASIA'], characters: '\\w', shape: /^()[A-Z\d]{20}$/ },
  { starts: AWS_SECRET_NAMES, characters: '[\\w/+=:"\' ]', shape: /^(\w+[=:"' ]{1,6})[A-Za-z\d/+]{40}/ },
  {
    starts: ['eyJhbGci', 'eyJ0eXAi', 'eyJraWQi'],
    characters: '[\\w.-]',
    shape: /^()[\w-]+(\.[\w.-]*[\w-]|[\w-]{200})/,
  },
  { starts: ['Bearer '], characters: '[\\w.~+/=-]', shape: /^(Bearer )(?=\S*\d|\S*[a-z][A-Z])\S{19,}[\w=]/ },
  {
    starts: [...PEM_LABELS, 'PGP PRIVATE KEY BLOCK'].map((label) => `-----BEGIN ${label}-----`),
    characters: '[A-Za-z\\d+/=\\\\ \\r\\n]',
    shape: /^(-----[A-Z ]+-----\s*)[^\s]{16}[^-]*/,
  },
  {
    starts: ['://'],
    characters: '[^\\s/]',
    shape: /^(:\/\/[^:@]*:)(?![$<{%*]|(pass|password|secret)@)[^@"',]+(?=@)/,
  },
];

const BY_START = new Map(
  KINDS.flatMap(({ starts, characters, shape }) => {
    const kind = { run: new RegExp(`${characters}{0,${WINDOW}}`, 'y'), shape };
    return starts.map((start) => [start, kind] as const);
  }),
);
const STARTS = new Markers(BY_START.keys());
// The letter of an escape such as \n does not begin a word.
const INSIDE_WORD = /(?<=[A-Za-z\d])(?<!\\[nrt])[A-Za-z]/y;

/** Replaces API keys, tokens, private keys and passwords in URLs with `[REDACTED]`, in code as well. */
export class SecretStage extends Stage {
  /** Set while the rest of a secret that is longer than the window goes by. */
  private overflow: RegExp | undefined;

  protected move(text: string, at: number, last: boolean): Move | undefined {
    if (this.overflow) {
      const to = endOfRun(this.overflow, text, at);
      if (to === at) this.overflow = undefined;
      return { write: '', to };
    }
    const { index, marker = '' } = STARTS.find(text, at, last);
    if (index > at) return { write: text.slice(at, index), to: index };
    const pass = { write: text.charAt(at), to: at + 1 };
    INSIDE_WORD.lastIndex = at;
    if (INSIDE_WORD.test(text)) return pass;
    const kind = BY_START.get(marker);
    if (!kind) return undefined;

    const end = endOfRun(kind.run, text, at + marker.length);
    const full = end === at + marker.length + WINDOW;
    if (end === text.length && !full && !last) return undefined;
    const match = kind.shape.exec(text.slice(at, end));
    if (!match) return pass;
    const to = at + match[0].length;
    // A shape may leave a closing full stop or two, which in a full window are still inside the secret.
    if (full && end - to <= 2) this.overflow = kind.run;
    return { write: match[1] + REDACTED, to };
  }
}

function endOfRun(run: RegExp, text: string, at: number): number {
  run.lastIndex = at;
  run.test(text);
  return run.lastIndex;
}
