/* The filter lock of cases/models/filter_lock.py, for spin.py. */
#ifndef N
#define N 4
#endif
#define IDLE 0
#define VICTIM 1
#define SCAN 2
#define CHECK 3
#define CS 4
byte pc[N], level[N], k[N], victim[N], inside;
#define i _pid
active [N] proctype P() {
  do :: d_step {
    if
    :: pc[i] == IDLE -> pc[i] = VICTIM; level[i] = 1
    :: pc[i] == VICTIM -> victim[level[i]] = i; pc[i] = SCAN
    :: pc[i] == SCAN ->
       if
       :: k[i] == N -> k[i] = 0;
          if :: level[i] == N-1 -> pc[i] = CS; inside++; assert(inside == 1)
             :: else -> pc[i] = VICTIM; level[i]++ fi
       :: k[i] < N && (k[i] == i || level[k[i]] < level[i]) -> k[i]++
       :: else -> pc[i] = CHECK; k[i] = 0
       fi
    :: pc[i] == CHECK -> pc[i] = SCAN; k[i] = (victim[level[i]] == i -> 0 : N)
    :: pc[i] == CS -> pc[i] = IDLE; level[i] = 0; inside--
    fi }
  od
}
#ifdef LIVE
ltl nostarve { [] ((pc[0] == VICTIM) -> <> (pc[0] == CS)) }
#endif
