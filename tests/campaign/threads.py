"""Statements that start threads. Only one thread at a time prints, and what the others do commutes, so that the
output is the same under every schedule."""
from .expressions import rate
from .vocabulary import INTEGERS, RES, U32

PRELUDE = '''\
fn contend(total: Arc<Mutex<u32>>, n: u32) -> Thread<void> => Thread.spawn(move () => {
    for (i in 0..4u32) { var guard = total.lock(); *guard = guard.wrappingAdd(n ^ i); }
})!;
fn produce(queue: Arc<Channel<Res>>, items: Vector<Res>) -> Thread<usize> => Thread.spawn(move () => {
    let count = items.length;
    for (item in items.intoIter()) { eat(queue.send(item)); }
    queue.close();
    return count;
})!;
fn note(counter: borrow AtomicU32, most: borrow RwLock<u32>, n: u32) {
    counter.fetchAdd(n);
    var guard = most.write();
    *guard = guard.max(n);
}
fn count(counter: borrow AtomicU32, most: borrow RwLock<u32>, a: u32, b: u32) {
    Thread.both(() => { note(counter, most, a); }, () => { note(counter, most, b); });
}
'''


class Threads:
    """A part of the generator."""

    def thread_moves_in_and_out(self):
        place = self.place(lambda place: place.text == place.root.name and self.may_move(place))
        if not place:
            return None
        if not place.type.is_copy:
            self.moved.add(place.root)
        thread = self.fresh()
        start = f'let {thread} = Thread.spawn(move () => traced({place.text}))!;'
        if self.chance(0.3):
            return [f'{{ {start} }}']
        return [start, f'var {self.declare(place.type)} = {thread}.join();']

    def thread_calls_a_function(self):
        if not self.functions:
            return None
        scope, can_leave, self.scope, self.can_leave = self.scope, self.can_leave, [], False
        call = self.call(self.random.choice(self.functions), 1)
        self.scope, self.can_leave = scope, can_leave
        return call and [f'emit(Thread.spawn(move () => {call}.ok())!.join());']

    def thread_pair_borrows(self):
        changed = self.place(lambda place: place.type.name in INTEGERS, change=True)
        read = changed and self.place(lambda place: place.root != changed.root)
        return read and [f'Thread.both(() => {{ emit({read.text}); }},',
                         f'    () => {{ {changed.text} ^= {self.literal(changed.type, 0)}; }});']

    def thread_for_each_chunk(self):
        place = self.place(lambda place: place.type.kind in ('array', 'vector') and place.type.element.name in INTEGERS,
                           change=True)
        index, part, item = self.fresh(), self.fresh(), self.fresh()
        kind = place and place.type.element.name
        return place and [f'Thread.forEachChunk(mut {place.text}, {self.random.randint(1, 4)}, ({index}, {part}) => {{',
                          f'    for ({item} in mut {part}) {{ {item} ^= truncate<{kind}>({index}); }}',
                          '});']

    @rate(0.5)
    def thread_shares_a_mutex(self):
        total, first, second = self.fresh(), self.fresh(), self.fresh()
        a, b = self.value(U32, 1), self.literal(U32, 0)
        return [f'let {total} = Arc.create(Mutex<u32>.create({a})!)!;', '{',
                f'    let {first} = contend({total}.clone(), {b});', f'    let {second} = contend({total}.clone(), 3);',
                '}', f'emit(*{total}.lock());']

    @rate(0.5)
    def thread_shares_an_atomic(self):
        counter, most = self.fresh(), self.fresh()
        return [f'let {counter} = AtomicU32.create({self.value(U32, 1)});', f'let {most} = RwLock<u32>.create(1)!;',
                f'count({counter}, {most}, {self.value(U32, 1)}, {self.value(U32, 1)});',
                f'emit(({counter}.load(), *{most}.read()));']

    @rate(0.5)
    def thread_feeds_a_channel(self):
        queue, items, thread, item = (self.fresh() for _ in range(4))
        return [f'var {items} = Vector<Res>.create();', *(f'{items}.push({self.value(RES, 0)})!;' for _ in range(2)),
                f'let {queue} = Arc.create(Channel<Res>.create(1)!)!;',
                f'let {thread} = produce({queue}.clone(), {items});',
                f'while ({queue}.receive() is Some({item})) {{ emit({item}); }}', f'emit({thread}.join());']
