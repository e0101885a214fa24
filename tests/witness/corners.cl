// For test_language.py. Each named part is the body of a kernel, and leaves something in `r`.

typedef struct __attribute__((packed)) { char c; int n; short s; } Packed;
typedef struct { char c; int n __attribute__((aligned(32))); } Aligned;
typedef union { float2 f; long n; uchar bytes[8]; } Both;
typedef struct { char tag; short rows[2][3]; int3 v; double d; } Nested;
constant int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
constant int *constant pointers[] = {&grid[1][2], grid[0]};
constant char *constant words[] = {"one", "two"};
constant Nested entries[2] = {{1, {{1}, {2, 3}}}, {2}};
int sum(Nested n) { n.rows[0][0] *= 2; return n.rows[0][0] + n.rows[0][2] + n.rows[1][2]; }
static inline Nested made(int i) { return (Nested){i, {{i, 2, 3}}, (int3)(4, 5, i)}; }

// == packed struct
Packed p = {1, i, 3};
Packed q[2] = {p, p};
q[1].n++;
r = q[i & 1].n + sizeof q;

// == aligned member
Aligned a[2] = {{1, i}, {2, 5}};
r = a[i & 1].n + sizeof a + ((char *)&a[1].n - (char *)a);

// == union
Both u;
u.f = (float2)(i, -1);
u.bytes[1] = 9;
r = u.n;

// == struct argument
Nested n = given;
n.rows[i & 1][2] += i;
r = sum(n) + sum(given) + n.v.z + n.d;

// == struct result
Nested n = {0};
n = made(i);
r = sum(n) + made(2).v.y + n.tag;

// == partial initialiser
int a[40] = {1, 2};
a[i] += 3;
r = a[0] + a[1] + a[39];

// == uniform initialiser
char a[9] = {7, 7, 7, 7, 7, 7, 7, 7, 7};
r = a[i];

// == constant tables
r = grid[i & 1][i % 3] + *pointers[i & 1] + words[i & 1][1] + entries[i & 1].rows[1][1];

// == constant addresses
r = grid[1][1] + *(constant int *)((constant char *)grid + 8) + ((constant int (*)[2])grid)[2][1];

// == addresses of constant members
r = entries[0].rows[1][0] + (&entries[1] - entries) + *(constant char *)&entries[1] +
    (&grid[1][1])[i & 1];

// == members in local memory
local Nested n[2];
if (!i) n[1].rows[1][2] = 5, n[1].v.y = 6;
barrier(1);
r = n[1].rows[1][2] + n[1].v.y;

// == string
constant char *p = "pointer";
while (*p) r = 31 * r + *p++;

// == pointer arithmetic
int a[8] = {0}, *p = a, *end = a + 8;
while (p < end) *p++ = i;
r = (p - a) + p[-1] + (p == end);

// == pointer to pointer
int a = 1, b = 2, *p = i & 1 ? &a : &b, **q = &p;
**q += 5;
r = a * 10 + b;

// == null
global int *p = i & 1 ? 0 : (global int *)out;
local int *q = 0;
r = !p + 2 * !q;

// == pointer through an integer
int a[4] = {1, 2, 3, 4};
r = *(int *)((size_t)a + 4 * (i & 3)) + ((uintptr_t)out & 3);

// == switch on a long
switch ((long)i << 32) { case 1L << 32: r = 1; case 0: r += 2; break; case -1: r = 9; default: r +=
    4; }

// == switch on a char
switch ((char)(i - 2)) { case -2: r = 1; break; case -1: r = 2; break; case 3 ... 5: r = 3; }

// == Duff's device
int n = i;
switch (n % 3) { case 0: do { r += 1; case 2: r += 10; case 1: r += 100; } while ((n -= 3) > 0); }

// == goto into a loop
if (i & 1) goto in;
while (r < 20) { r += 3; in: r += i + 1; }

// == bool and enum
bool b[2] = {i, !i};
enum { A = -1, B } e = i & 1 ? A : B;
r = b[0] + 2 * b[1] + 4 * e + (b[0] ^ b[1]);

// == volatile and literals
volatile int v = i;
v += v;
r = v + (int[]){4, 5}[i & 1] + ({ int t = i; t * t; });

// == local argument
scratch[i] = i;
barrier(CLK_LOCAL_MEM_FENCE);
r = scratch[7 - i] + ((local uchar *)scratch)[4];

// == three lanes
float3 v[2] = {(float3)(i), (float3)(1, 2, 3)};
v[0].yz = v[1].xy;
r = dot(v[0], v[1]) + sizeof v;

// == vector conditions
int4 v = (int4)(i) > (int4)(1, 3, 5, 7) ? 1 : 10;
v.odd *= 2;
r = v.x + v.y + v.z + v.w;

// == bit built-ins of clang
r = __builtin_popcount(i) + __builtin_clz(i + 1) + __builtin_ctz(i + 1) + __builtin_expect(i, 0);

// == memory built-ins of clang
int a[2] = {i, 2}, b[2];
__builtin_memcpy(b, a, 8);
__builtin_memset(a, 1, 4);
r = b[0] + a[0];

// == maths built-ins of clang
r = __builtin_fabsf(i - 4.f) + __builtin_sqrtf(4.f * i * i) + __builtin_bswap32(i) + __builtin_abs(i
    - 3);

// == macros
r = isinf(INFINITY) + isnan(NAN) + (HUGE_VALF > MAXFLOAT) + (ilogb(0.f) == FP_ILOGB0) + (ilogb(NAN)
    == FP_ILOGBNAN);

// == unrolling
_Pragma("unroll") for (int j = 0; j < 4; j++) { _Pragma("unroll 2") for (int m = 0; m < i; m++) r +=
    m; }
