/** The details of each tool result in the latest run. */
export const detailsOf = (box): any[] =>
  box.journal().flatMap(({ message }) => (message?.role === "tool" ? [message.details] : []));
