import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const STATIC = "app/wellheard_app/web/static";
// These scripts are older than this check, and are exempt from it. Add nothing to the list.
const EXEMPT = [
  "core/{api,dom,format,glossary,http,navigation,session}",
  "{main,router,top-bar}",
  "pages/admin/{classes,evaluation,fit,keys,models,page,retraining,selection,teachers}",
  "pages/class/{learner-table,overview,page,problems,standing}",
  "pages/learner/{heat-map,page,progress}",
  "pages/rate/{page,trial}",
  "pages/record/{microphone,page,recorder,script,speaker}",
  "pages/recording/{advice,measures,page,player,score,timeline,verdicts,word-detail,words}",
  "pages/sign-in",
  "parts/{bands,chart,class-dialogs,dialogs,forms,icons,layout,recording-list,sounds,table,waiting}",
];

export default defineConfig([
  globalIgnores([".venv", ".uv", ...EXEMPT.map((name) => `${STATIC}/${name}.js`)]),
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: [`${STATIC}/**`], languageOptions: { globals: globals.browser } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
]);
