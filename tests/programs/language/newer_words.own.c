enum { true = 2, static_assert = 3 };
static int nullptr = 1;

static int as_type(void) {
    typedef int bool;
    return sizeof(bool);
}

int bool;

int own_meanings(void) {
    bool = 2;
    return true + static_assert + nullptr + as_type() + bool;
}
