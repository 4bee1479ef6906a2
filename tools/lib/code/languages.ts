/** The languages whose definitions sui can find. Adding one is adding its declaration. */
import csharp from "@vscode/tree-sitter-wasm/wasm/tree-sitter-c-sharp.wasm" with { type: "file" };
import cpp from "@vscode/tree-sitter-wasm/wasm/tree-sitter-cpp.wasm" with { type: "file" };
import go from "@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm" with { type: "file" };
import java from "@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm" with { type: "file" };
import javascript from "@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm" with { type: "file" };
import php from "@vscode/tree-sitter-wasm/wasm/tree-sitter-php.wasm" with { type: "file" };
import python from "@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm" with { type: "file" };
import ruby from "@vscode/tree-sitter-wasm/wasm/tree-sitter-ruby.wasm" with { type: "file" };
import rust from "@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm" with { type: "file" };
import tsx from "@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm" with { type: "file" };
import typescript from "@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm" with { type: "file" };
import c from "tree-sitter-c/tree-sitter-c.wasm" with { type: "file" };
import type { Node } from "web-tree-sitter";

export interface Language {
  extensions: string;
  grammar: string;
  /** For an extension that two languages share: the first whose test passes gets the file. */
  claims?(path: string, text: string): boolean;
  /** What each type of node defines. A function gives nothing for a node that defines nothing. */
  kinds: Record<string, string | ((node: Node) => string | false | undefined)>;
  /** The type that a method belongs to, where it is not written inside it. */
  owner?(node: Node): string | undefined;
  /** Type of a node that the grammar leaves unparsed, though it may hold definitions between braces. */
  opaque?: string;
  /** Text that the grammar would trip over. It is parsed as spaces. */
  blank?: RegExp;
  imports: RegExp;
  /**
   * Matches a line with its name replaced by `§` wherever that name may be defined. It spares parsing the files that
   * only use a name, so it may match too much, but never too little.
   */
  defines: RegExp;
  /** The text less what passes for a definition on its own line, and shows as none only in the whole file. */
  withoutLookalikes?(text: string): string;
}

const isUnder = (node: Node, ...types: string[]): boolean => types.includes(node.parent?.type ?? "");
const withBody = (kind: string) => (node: Node) => node.childForFieldName("body") !== null && kind;

/** What a JavaScript value makes of the name that it is bound to, looking through parentheses and assertions. */
function boundKind(value: Node | null): string | undefined {
  if (!value) return undefined;
  if (/^(?:arrow_function|function_expression|generator_function)$/.test(value.type)) return "function";
  if (value.type === "class") return "class";
  if (value.type === "type_assertion") return boundKind(value.lastNamedChild);
  if (value.type === "assignment_expression") return boundKind(value.childForFieldName("right"));
  const wraps = /^(?:parenthesized|as|satisfies|non_null)_expression$/.test(value.type);
  return wraps ? boundKind(value.firstNamedChild) : undefined;
}
const bound = (node: Node): string | undefined =>
  boundKind(node.childForFieldName("value") ?? node.childForFieldName("right"));

const JS = {
  kinds: {
    function_declaration: "function",
    generator_function_declaration: "function",
    function_expression: "function",
    function_signature: "signature",
    class: "class",
    class_declaration: "class",
    abstract_class_declaration: "class",
    method_definition: "method",
    method_signature: "signature",
    abstract_method_signature: "signature",
    interface_declaration: "interface",
    type_alias_declaration: "type",
    enum_declaration: "enum",
    internal_module: "namespace",
    variable_declarator: (node: Node) =>
      bound(node) ?? (node.parent !== null && isUnder(node.parent, "program", "export_statement") && "variable"),
    assignment_expression: (node: Node) =>
      !(node.firstChild?.text === "module.exports" && node.lastChild?.childForFieldName("name")) && bound(node),
    pair: bound,
    field_definition: bound,
    public_field_definition: bound,
  },
  imports: /^import\b|^(?:const|let|var)\b.*\brequire\(/,
  defines:
    /\b(?:function[\s*]*|(?:class|interface|type|enum|namespace|module|const|let|var)\s+)§|§["']?\s*[?!]?\s*[:=]|(?:^|[{},;*/]|\b(?:async|static|[gs]et|public|private|protected|abstract|override))\s*§\??\s*[(<]|^\s*§[,;]|§\]\s*[(:=]/,
};

/** A C declarator nests, with the name innermost. */
const declaresFunction = (node: Node | null): boolean =>
  node !== null &&
  (node.type === "function_declarator"
    ? node.childForFieldName("declarator")?.type !== "parenthesized_declarator"
    : declaresFunction(
        node.type === "reference_declarator" ? node.lastNamedChild : node.childForFieldName("declarator"),
      ));

/** Strings are matched too, since one may hold the start of a comment. */
const C_TOKEN =
  /\/\*.*?(?:\*\/|$)|\/\/[^\n]*|R"([^\s(]{0,16})\(.*?(?:\)\1"|$)|"(?:\\\r?.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])'/gs;

const C = {
  kinds: {
    function_definition: "function",
    declaration: (node: Node) =>
      declaresFunction(node) && !node.parent?.type.endsWith("_statement") ? "signature" : undefined,
    struct_specifier: withBody("struct"),
    union_specifier: withBody("union"),
    enum_specifier: withBody("enum"),
    type_definition: "type",
    preproc_def: "macro",
    preproc_function_def: "macro",
  },
  // Macros that stand for attributes, such as `__init` and `__printf(1, 2)`.
  blank: /\b__(?<!(?:struct|union|enum|define|class|namespace)\s+__)[a-z_]+(?:\([\w, ]*\))?(?= +[A-Za-z_*]| *\n\w)/g,
  imports: /^#\s*include\b/,
  withoutLookalikes(text: string): string {
    const code = text.replace(C_TOKEN, (token) => (token.startsWith("/*") && token.endsWith("*/") ? "/**/" : token));
    // Without a typedef, the name in `} name;` is a member or a variable.
    return code.includes("typedef") ? code : code.replace(/\}(?=[\w ,*]+[;[])/g, ";");
  },
};
/** It starts at a line break, which is found three times as fast as a line's start. */
const CPP_LINE = /\n[ \t]*(?:namespace\b[^;\n]*\{|template\s*<|class \w)/;
/** A type or another word that is no statement's keyword, and then the name. */
const TYPED = String.raw`(?<!\b(?:return|new|else|throw|await)|[-=&]|\s)(?<=[\w>\]*&?])[\s*&]+§\s*(?:[(<{]|$)`;
const C_DEFINES = [
  String.raw`\bdefine\s+§|\btypedef\b(?!.*\)\s*\(.*§)|\}[\w\s,*]*§\s*(?:[;,[_]|$)`,
  String.raw`\b(?:struct|union|enum)\b[^,*]*§\s*(?:[{:/]|$)`,
  String.raw`^(?![\s#])(?:[^(]*§\s*(?:/|$)|[^=]*§\)?\s*\(|\w+\(§\))`,
  TYPED,
].join("|");

const LANGUAGES: Language[] = [
  {
    extensions: "rs",
    grammar: rust,
    kinds: {
      function_item: "function",
      function_signature_item: "signature",
      struct_item: "struct",
      enum_item: "enum",
      union_item: "union",
      trait_item: "trait",
      impl_item: "impl",
      type_item: "type",
      associated_type: "type",
      mod_item: withBody("module"),
      const_item: "constant",
      static_item: "variable",
      macro_definition: "macro",
    },
    opaque: "macro_invocation",
    imports: /^(?:pub\S* )?(?:use|extern crate) /,
    defines:
      /\b(?:fn|struct|enum|union|trait|type|mod|const|static(?: mut)?|macro_rules!)\s*(?:r#)?§|\b(?:impl|for)\b.*§/,
  },
  { extensions: "js jsx mjs cjs", grammar: javascript, ...JS },
  { extensions: "ts mts cts", grammar: typescript, ...JS },
  { extensions: "tsx", grammar: tsx, ...JS },
  {
    extensions: "py pyi",
    grammar: python,
    kinds: {
      function_definition: "function",
      class_definition: "class",
      type_alias_statement: "type",
      assignment: (node) =>
        node.childForFieldName("right")?.type === "lambda" ? "function" : node.startPosition.column === 0 && "variable",
    },
    imports: /^(?:import|from) /,
    defines: /\b(?:def|class|type)\s+§|^§\s*[:=]|§\s*(?::.*)?=\s*lambda\b/,
  },
  {
    extensions: "go",
    grammar: go,
    kinds: {
      function_declaration: "function",
      method_declaration: "method",
      method_elem: "signature",
      type_spec: (node) => /^(struct|interface)_type$/.exec(node.childForFieldName("type")?.type ?? "")?.[1] ?? "type",
      type_alias: "type",
      const_spec: (node) => node.parent?.startPosition.column === 0 && "constant",
      var_spec: (node) => node.parent?.startPosition.column === (isUnder(node, "var_spec_list") ? 4 : 0) && "variable",
    },
    owner: (node) => node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0]?.text,
    imports: /^import\b|^\t(?:\S+ )?"[^" ]+"$/,
    defines: /\b(?:func|type|const|var)\s+§|(?:^|[){;])\s*§(?!\s*(?:\.|:=))/,
  },
  {
    extensions: "java",
    grammar: java,
    kinds: {
      class_declaration: "class",
      record_declaration: "record",
      interface_declaration: "interface",
      annotation_type_declaration: "interface",
      enum_declaration: "enum",
      method_declaration: "method",
      constructor_declaration: "constructor",
    },
    imports: /^import /,
    defines: new RegExp(String.raw`\b(?:class|record|interface|enum)\s+§|${TYPED}|^\s*§\s*\((?!.*\);)`),
  },
  {
    extensions: "c h",
    grammar: c,
    claims: (path, text) => !path.endsWith(".h") || !CPP_LINE.test(`\n${text}`),
    ...C,
    defines: new RegExp(C_DEFINES),
  },
  {
    extensions: "cc cpp cxx h hh hpp hxx",
    grammar: cpp,
    ...C,
    kinds: {
      ...C.kinds,
      class_specifier: withBody("class"),
      namespace_definition: "namespace",
      alias_declaration: "type",
      field_declaration: (node) => declaresFunction(node) && "signature",
    },
    defines: new RegExp(
      String.raw`${C_DEFINES}|\b(?:class|namespace|using)\b.*§|\bstruct\b.*§\s*(?:<|final)|(?:^|::)\s*~?§\s*[(<]`,
    ),
  },
  {
    extensions: "cs",
    grammar: csharp,
    kinds: {
      class_declaration: "class",
      struct_declaration: "struct",
      record_declaration: "record",
      interface_declaration: "interface",
      enum_declaration: "enum",
      delegate_declaration: "type",
      method_declaration: "method",
      local_function_statement: "function",
      constructor_declaration: "constructor",
      property_declaration: "property",
    },
    imports: /^(?:global )?using [^(]*;/,
    defines: /[\w>\])?*]\s+(?:[\w<>]+\.)*§|^\s*§\s*\(/,
  },
  {
    extensions: "rb rake",
    grammar: ruby,
    kinds: { method: "method", singleton_method: "method", class: "class", module: "module" },
    imports: /^require(?:_relative)?\b/,
    defines: /\b(?:def|class|module)\b.*§/,
  },
  {
    extensions: "php",
    grammar: php,
    kinds: {
      function_definition: "function",
      method_declaration: "method",
      class_declaration: "class",
      interface_declaration: "interface",
      trait_declaration: "trait",
      enum_declaration: "enum",
    },
    imports: /^(?:use|require|include)(?:_once)?\b/,
    defines: /\b(?:function|class|interface|trait|enum)[\s&]+§/i,
  },
];

const byExtension = new Map<string, Language[]>();
for (const language of LANGUAGES) {
  for (const extension of language.extensions.split(" "))
    byExtension.set(extension, [...(byExtension.get(extension) ?? []), language]);
}

const candidatesFor = (path: string): Language[] | undefined =>
  byExtension.get(path.slice(path.lastIndexOf(".") + 1).toLowerCase());

/** Without `text`, the answer for a shared extension is only a guess. */
export const languageOf = (path: string, text = ""): Language | undefined =>
  candidatesFor(path)?.find((language) => language.claims?.(path, text) ?? true);

/** It needs no text: of two languages that share an extension, the later one's pattern covers both. */
export const widestLanguageOf = (path: string): Language | undefined => candidatesFor(path)?.at(-1);
