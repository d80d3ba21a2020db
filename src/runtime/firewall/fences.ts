import { type Move, Stage } from './stage.ts';

const UNFINISHED_NAME = /<\s{0,8}(\/\s{0,8})?(d(a(ta?)?)?)?$/iy;
const DATA_TAG = /<\s{0,8}(\/\s{0,8})?data(?![\w:.-])([^<>]{0,200})(>?)/iy;
const FENCE_ATTRIBUTE = /\s(step|input)\s*=/i;

/**
 * Escapes what would open a prompt's data fence (`<data step="…">`) or close the one that the text is shown in.
 * A `data` element of the text's own XML or HTML stays.
 */
export class FenceStage extends Stage {
  private ownElements = 0;

  protected move(text: string, at: number, last: boolean): Move | undefined {
    const index = text.indexOf('<', at);
    if (index !== at) {
      const to = index < 0 ? text.length : index;
      return { write: text.slice(at, to), to };
    }
    UNFINISHED_NAME.lastIndex = DATA_TAG.lastIndex = at;
    if (!last && UNFINISHED_NAME.test(text)) return undefined;
    const match = DATA_TAG.exec(text);
    if (!match) return { write: '<', to: at + 1 };
    const [tag, slash, attributes = '', closed] = match;
    if (!last && !closed && at + tag.length === text.length) return undefined;

    const forged = slash ? this.ownElements === 0 : FENCE_ATTRIBUTE.test(attributes);
    if (!forged && slash) this.ownElements--;
    else if (!forged && closed && !/^<\s|\/>$/.test(tag)) this.ownElements++;
    return { write: forged ? '&lt;' : '<', to: at + 1 };
  }
}
