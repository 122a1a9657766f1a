import fc from "fast-check";
import { markup } from "./markup";

const XML_TEXT = /^(?:[\t\n !#-%(-;=?-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]|&(?:amp|lt|gt|quot|#39);)*$/u;

test("any string becomes text that XML allows, also in an attribute", () => {
  const unit = fc.oneof(fc.nat(0xffff).map(String.fromCharCode), fc.constantFrom(..."<>&\"'\0\r\uffff\ud800😀"));
  fc.assert(
    fc.property(fc.string({ unit }), (text) => XML_TEXT.test(markup`${text}`.text)),
    { seed: 1, numRuns: 500 },
  );
});

test("markup nests, lists join, and false and undefined are left out", () => {
  expect(markup`<p>${[markup`<b>${"<é😀>"}</b>`, false, undefined, 0]}</p>`.text).toBe("<p><b>&lt;é😀&gt;</b>0</p>");
});
