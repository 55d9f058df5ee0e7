// The tab's title, which is all that shows of the page while the person works elsewhere.
import { useContext, useEffect } from "../vendor/htm-preact.js";
import { Shared } from "./hooks.js";

export function useTitle(...parts) {
  const isAsked = useContext(Shared).asking.length > 0;
  const title = [isAsked && "Permission needed", ...parts, "kontext"].filter(Boolean).join(" · ");
  useEffect(() => {
    document.title = title;
  }, [title]);
}
