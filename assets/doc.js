// Search over the page's own text. `index.html?search=WORDS` opens with a search.
'use strict';
const RESULT_LIMIT = 100;
const box = document.getElementById('-search');
const results = document.getElementById('-results');
const topics = document.getElementById('-topics');

const entries = [...topics.querySelectorAll('section, .member')].map(element => {
    const description = element.querySelector('.summary') || element;
    const summary = description.querySelector('p:not(.effects)');
    return {
        id: element.id,
        path: element.id.toLowerCase(),
        text: description.textContent.toLowerCase(),
        summary: summary ? summary.textContent : '',
    };
});

// Lower is better: the whole name, its start, any part of the path, then the description.
function rank(entry, word) {
    const name = entry.path.slice(entry.path.lastIndexOf('.') + 1);
    if (name === word || entry.path === word) return 0;
    if (name.startsWith(word)) return 1;
    if (entry.path.includes(word)) return 2;
    return entry.text.includes(word) ? 5 : Infinity;
}

function resultFor(entry) {
    const link = Object.assign(document.createElement('a'), {className: 'result', href: '#' + entry.id});
    link.append(entry.id, Object.assign(document.createElement('small'), {textContent: entry.summary}));
    return link;
}

function search() {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    results.hidden = words.length === 0;
    topics.hidden = !results.hidden;
    if (results.hidden) return;
    const found = entries
        .map(entry => ({entry, score: words.reduce((sum, word) => sum + rank(entry, word), 0)}))
        .filter(match => match.score < Infinity)
        .sort((a, b) => a.score - b.score || a.entry.id.length - b.entry.id.length);
    results.replaceChildren(...found.slice(0, RESULT_LIMIT).map(match => resultFor(match.entry)));
    if (found.length === 0) results.append('Nothing matches.');
    scrollTo(0, 0);
}

box.addEventListener('input', search);
document.addEventListener('click', event => {
    if (!event.target.closest('a') || results.hidden) return;
    box.value = '';
    search();
});
document.addEventListener('keydown', event => {
    if (event.key === 'Enter' && event.target === box && !results.hidden) results.querySelector('a')?.click();
    if (event.key !== '/' || event.target === box) return;
    event.preventDefault();
    box.focus();
});
box.value = new URLSearchParams(location.search).get('search') || '';
search();
