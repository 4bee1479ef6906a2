import { configFile } from "../../core/paths.ts";
import { stepAround } from "../dialogs/dialog.ts";
import { defineView, settingRows, type ViewPage } from "../extend.ts";
import { fit, safe, safeLine, shortPath, wrap } from "../style/text.ts";
import { fill, ink } from "../style/theme.ts";

export default defineView({
  async open(app) {
    const rows = await settingRows();
    const labelWidth = Math.max(...rows.map(({ label }) => label.length)) + 3;
    let at = 0;
    const change = (index: number): void => {
      at = index;
      app.attempt(() => rows[index]?.change(app));
    };
    const page: ViewPage = {
      hints: [["enter", "change"]],
      render(width) {
        const list = rows.map((row, index) => {
          const text = fit(
            `${index === at ? ink.accent("›") : " "} ${fit(row.label, labelWidth)}${ink.accent(safeLine(row.value(app)))}`,
            width,
          );
          return { text: index === at ? fill.chosen(text) : text, click: () => change(index) };
        });
        const notes = [safe(rows[at]?.help ?? ""), `Saved at once in ${shortPath(configFile())}`];
        page.selectedRow = at;
        return [
          ...list,
          "",
          ...notes.flatMap((note, index) => wrap(note, width - 2).map((line) => `  ${index ? ink.dim(line) : line}`)),
        ];
      },
      onKey({ name }) {
        if (name.endsWith("up") || name.endsWith("down"))
          at = stepAround(at, name.endsWith("up") ? -1 : 1, rows.length);
        else if (name === "enter" || name === "space" || name === "right") change(at);
        else return false;
        return true;
      },
    };
    return page;
  },
});
