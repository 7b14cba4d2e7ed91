"""Templates for `generated_source` that build strings, sets, floats, containers and objects.

Each is definitions, and then expressions that give an int, a condition and a tuple of ints.
"""

_WORD = "def word(t):\n    return ''.join('ab-é7'[x % 5] for x in t)"

VALUES = [
    (
        _WORD,
        """
        len(word($T) + str($I)); word($T).find('b'); word($T).count('a'); int(str($I % 99).zfill(4))
        len(f'{a % 500:03d}|{word(t):>4}'); word($T).rfind(word($T)[:1]); len(word($T).split('-'))
        {word($T): 1, 'ab': 2}.get(word($T), 0); len(word($T).replace('a', 'bb').strip('b'))
        """,
        """
        (word($T) < word($T)); (word($T)[::-1] == word($T)); (word($T)[1:] in word($T))
        word($T).startswith('a'); word($T).isalpha(); (word($T) in {'a', 'ab', '-', ''})
        """,
        """
        tuple(map(ord, word($T).upper())); tuple(map(len, word($T).partition('-')))
        tuple(map(ord, sorted(word($T) * 2))); tuple(bytes(x % 256 for x in $T)[1:] + b'a')
        """,
    ),
    (
        "def cells(t):\n    return frozenset((x % 3, x // 3 % 2) for x in t)",
        """
        len(cells($T) | cells($T)); sum(x * y for x, y in cells($T) ^ {(1, 1)})
        max((x - y for x, y in cells($T)), default=0); len({cells($T), cells($T)})
        {cells($T): 3}.get(cells($T), $I); len(set(range($I % 40)) - set($T))
        """,
        """
        (cells($T) <= cells($T)); (cells($T) == cells($T)); any(x > y for x, y in cells($T))
        cells($T).isdisjoint(cells($T)); (($I % 3, 1) in cells($T))
        """,
        """
        tuple(x for x, _ in sorted(cells($T) & cells($T))); tuple(sorted(set($T).difference($T, t)))
        tuple(sorted(x + y for x, y in cells($T)))
        """,
    ),
    (
        "def real(n):\n    return n % 50 / 7 - 2.5",
        """
        int(real($I) * real($I) * 1000); round(real($I)); math.floor(real($I) ** 2)
        int(real($I) // 0.3); int(1e6 * (real($I) % -1.25)); int(math.sqrt(abs(real($I))) * 1e9)
        int(sum(map(real, $T)) * 1e14); int((complex($I % 9, $I % 9) * 1j ** ($I % 4)).real)
        """,
        "(real($I) < $I % 3); (complex($I % 2, $I % 2) == 1); (real($I) in {-2.5, 0, 1.5})",
        "tuple(math.ceil(real(x)) for x in $T)",
    ),
    (
        """
        def drained(t):
            heap, out = list(t), collections.deque()
            heapq.heapify(heap)
            while heap:
                (out.append if len(heap) % 2 else out.appendleft)(heapq.heappop(heap))
            out.rotate(len(t) // 2)
            return out
        def grouped(t):
            groups = collections.defaultdict(list)
            for x in t:
                groups[x % 3].append(x)
            return groups
        """,
        """
        collections.Counter($T)[$I % 3]; bisect.bisect(sorted($T), $I); len(grouped($T)[1])
        functools.reduce(operator.xor, $T, 0)
        """,
        "($I in drained($T)); (collections.Counter($T) == collections.Counter($T))",
        """
        tuple(drained($T)); tuple(map(sum, grouped($T).values()))
        tuple(k * n for k, n in collections.Counter($T).most_common(2))
        tuple(len(list(run)) for _, run in itertools.groupby($T))
        """,
    ),
    (
        """
        class Rack:
            def __init__(self, t):
                self.rows, self.count = [list(t), [0]], 0
            def put(self, n):
                self.rows[n % 2].append(n)
                self.count += 1
                return self
        def forked(t, n, how):
            first = Rack(t).put(n)
            second = how(first).put(n + 1)
            return first.count, second.count, *first.rows[0], *first.rows[1], *second.rows[1]
        """,
        "Rack($T).put($I).count",
        "(Rack($T) == Rack($T))",
        "forked($T, $I % 9, copy.copy); forked($T, $I % 9, copy.deepcopy)",
    ),
    (
        """
        def guarded(t, n):
            try:
                found = t[n % 7] // (n % 3)
            except IndexError:
                found = -1
            except ZeroDivisionError:
                return n % 5
            finally:
                n = 0
            return found + n
        @functools.cache
        def ways(n, t):
            return 1 if n <= 0 else sum(ways(n - 1 - x % 3, t) for x in t[:2]) % 97
        def shape(value):
            match value:
                case []:
                    return 0
                case [int(x), *rest] if x > 1:
                    return len(rest)
                case [*_, x]:
                    return x
        """,
        "guarded($T, $I); ways($I % 20, $T); shape($T)",
        "",
        "",
    ),
]

# How a state holds its tuple `t`, and how it gives it back.
HELD_AS = {
    "text": ("''.join(str(x + 1) for x in {})", "tuple(int(x) - 1 for x in {})"),
    "set": ("frozenset(enumerate({}))", "tuple(x for _, x in sorted({}))"),
    "bytes": ("bytes(x + 1 for x in {})", "tuple(x - 1 for x in {})"),
    "floats": ("tuple(x / 4 for x in {})", "tuple(int(x * 4) for x in {})"),
    "complex": ("tuple(x * 1j - 1 for x in {})", "tuple(int(x.imag) for x in {})"),
}
