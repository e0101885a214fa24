// The fewest digits that read back as x, which is positive. Gives the power of ten of the first.
static int shortest(double x, int is_double, char digits[24]) {
    char exact[64], text[48];
    sprintf(exact, "%.40e", x);
    int power = atoi(strchr(exact, 'e') + 1);
    long long below = exact[0] - '0';
    for (int count = 1;; count++) {
        // x lies between two numbers with so many digits. Try the nearer one first.
        int next = exact[count + 1] - '0';
        for (int farther = 0; farther < 2; farther++) {
            int length = sprintf(digits, "%lld", below + ((next >= 5) != farther));
            sprintf(text, "%se%d", digits, power - count + 1);
            if (x != (is_double ? strtod(text, NULL) : strtof(text, NULL))) continue;
            for (int end = length - 1; digits[end] == '0'; end--) digits[end] = 0;
            return power - count + length;
        }
        below = below * 10 + next;
    }
}

typedef struct { char text[64]; } Spelt;

// A float or a double as the notebook prints it. No format of printf's gives just enough digits.
static Spelt spell(double x, int is_double) {
    if (isnan(x)) return (Spelt){"NaN"};
    if (isinf(x)) return x < 0 ? (Spelt){"-inf"} : (Spelt){"inf"};
    if (x == 0) return signbit(x) ? (Spelt){"-0.0"} : (Spelt){"0"};
    Spelt spelt = {"-"};
    char digits[24], *out = spelt.text + (x < 0);
    int power = shortest(x < 0 ? -x : x, is_double, digits), length = strlen(digits);
    if (power < -4 || power >= 16)
        sprintf(out, "%c%s%se%d", digits[0], length > 1 ? "." : "", digits + 1, power);
    else if (power < 0)
        sprintf(out, "0.%.*s%s", -power - 1, "000", digits);
    else if (power + 1 < length)
        sprintf(out, "%.*s.%s", power + 1, digits, digits + power + 1);
    else
        sprintf(out, "%s%.*s", digits, power + 1 - length, "000000000000000");
    return spelt;
}
