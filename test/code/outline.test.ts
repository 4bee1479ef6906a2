import { expect, test } from "bun:test";
import { widestLanguageOf } from "../../tools/lib/code/languages.ts";
import { outline } from "../../tools/lib/code/outline.ts";
import { DEFINES, definesAt } from "../../tools/lib/code/sift.ts";

/** Each file's lines, with what each line defines after `=>`. */
const SAMPLES = {
  "a.rs": `pub struct Cart<T>(T); => struct Cart
trait Pay { => trait Pay
  fn pay(&self); } => signature Pay.pay
impl<T> Pay for Cart<T> { => impl Cart
  fn pay(&self) { total() } } => method Cart.pay
type Id = u8; => type Id
mod elsewhere;
macro_rules! twice { () => {} } => macro twice
with_feature! {
  pub async fn hidden() {} } => function hidden`,
  "a.jsx": `export default function App() { const local = 1; return <p /> } => function App
const Card = (() => <b />); => function Card
exports.load = async function () {}; => function load
class Store { => class Store
  #add = () => {}; => method Store.#add
  [Symbol.iterator]() {} => method Store.[Symbol.iterator]
  static *keys() {} } => method Store.keys
module.exports = class Agent {}; => class Agent
const { a, b } = require("x");
use({ "on-load": () => {} }); => function on-load`,
  "a.ts": `export const make = (<Maker>(() => 1)) satisfies Maker; => function make
export interface Shape<T> { => interface Shape
  area?(): T } => signature Shape.area
type Id = string; => type Id
export abstract class Base {} => class Base
enum Colour { Red } => enum Colour
export const LIMIT: number = 3; => variable LIMIT`,
  "a.tsx": "export const List = <T,>(props: T) => <ul />; => function List",
  "a.py": `LIMIT = 3 => variable LIMIT
class Café: => class Café
    @property
    async def total(self): local = 1 => method Café.total
a, b = 1, 2`,
  "a.go": `package a
type Cart[T any] struct{} => struct Cart
func (c *Cart[T]) Add() { var local int } => method Cart.Add
type Payer interface { => interface Payer
	Pay() } => signature Payer.Pay
const (
	Limit = 3 => constant Limit
)
var (
	shared int => variable shared
)`,
  "A.java": `public class Cart { => class Cart
  Cart() { => constructor Cart.Cart
  }
  static <T> List<T>[] items() { return null; } => method Cart.items
  record Line(int n) {} } => record Cart.Line`,
  "a.c": `#define TWICE(x) ((x) * 2) => macro TWICE
typedef struct { int n; } cart_t; => type cart_t
struct node { struct node *next; }; => struct node
static __always_inline __alloc_size(1) void *grab(int n) { return 0; } => function grab
typedef void (*hook)(int); => type hook
int later(void); => signature later`,
  "a.h": `namespace shop { => namespace shop
template <class T> class Cart { => class shop.Cart
  const T &first() const; }; => signature Cart.first
void Till::open() {} } => function Till.open`,
  "A.cs": `public class Cart { => class Cart
  public int Count { get; set; } => property Cart.Count
  async Task<int> Pay<T>(T how) { return 1; } } => method Cart.Pay`,
  "a.rb": `module Shop => module Shop
  class Base::Cart < Object => class Base.Cart
    def self.empty?; end => method Cart.empty?
  end
end`,
  "a.php": `<?php
trait Pays { => trait Pays
  public function &pay() {} } => method Pays.pay
function total() {} => function total`,
};

test.each([
  "static int open(struct bus *device)",
  "typedef int (*match)(struct bus *device);",
  '\tlog("cannot open device (%d)", error);',
  "\tMODEM = 2, /* a modem device (old) */",
  "#define MODEM 2 // a serial device",
])("a file is not parsed for the name in: %s", (line) => {
  const at = line.indexOf("device");
  expect(definesAt(line, at, at + 6, "device", widestLanguageOf("a.h").defines)).toBe(DEFINES.no);
});

test.each(Object.entries(SAMPLES))(
  "the definitions of %s are found, and none is filtered out unparsed",
  async (path, sample) => {
    const rows = sample.split("\n").map((row) => row.split(/ => (?=[a-z]+ [^ ]+$)/));
    const text = rows
      .map(([code]) => code)
      .map((code) => `${code}\r\n`)
      .join("");
    const { definitions, problem } = await outline(path, text);
    const found = definitions.map(
      ({ line, kind, owner, name }) => `${line} ${kind} ${owner ? `${owner}.` : ""}${name}`,
    );
    expect(found).toEqual(rows.flatMap(([, what], i) => (what ? `${i + 1} ${what}` : [])));
    expect(problem).toBeUndefined();
    const { defines, withoutLookalikes = String } = widestLanguageOf(path);
    const codes = withoutLookalikes(text).split("\r\n");
    for (const { name, line } of definitions) {
      const code = codes[line - 1];
      const word = /[\p{L}\w?-]+(?=\]?$)/u.exec(name)[0];
      const at = code.indexOf(word);
      expect([name, definesAt(code, at, at + word.length, word, defines)]).toEqual([name, DEFINES.exactly]);
    }
  },
);
