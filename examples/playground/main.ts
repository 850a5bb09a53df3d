import './page/python.js';
import './page/gpt.js';
import './page/snippets.js';
import './page/files.js';
