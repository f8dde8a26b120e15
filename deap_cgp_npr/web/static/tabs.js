// The panel's tabs.

import { $ } from "./dom.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => tab.getAttribute("aria-controls");

function showTab(panel) {
  for (const tab of tabs) {
    const isShown = panelOf(tab) === panel;
    Object.assign(tab, { ariaSelected: isShown, tabIndex: isShown ? 0 : -1 });
    $(panelOf(tab)).hidden = !isShown;
  }
}

export function resetTabs() {
  showTab("styles-panel");
  $("styles-panel").scrollTop = 0;
}

for (const tab of tabs) {
  tab.onclick = () => showTab(panelOf(tab));
  tab.onkeydown = ({ key }) => {
    const [visible, step] = [tabs.filter((each) => each.offsetParent), { ArrowLeft: -1, ArrowRight: 1 }[key]];
    const next = step && visible.at((visible.indexOf(tab) + step) % visible.length);
    next?.click();
    next?.focus();
  };
}
