/* Fills a shop's database in memory, then queries and changes it in many ways. */

#include "input.h"
#include <sqlite3.h>

static sqlite3 *database;

static const char schema[] =
    "CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, parent INT);"
    "CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INT REFERENCES customer, item TEXT,"
    "  quantity INT CHECK(quantity > 0), price REAL, day INT);"
    "CREATE TABLE stock(item TEXT PRIMARY KEY, sold INT) WITHOUT ROWID;"
    "CREATE INDEX sale_by_customer ON sale(customer, day);"
    "CREATE TRIGGER count_sale AFTER INSERT ON sale BEGIN"
    "  INSERT INTO stock VALUES(new.item, new.quantity)"
    "  ON CONFLICT DO UPDATE SET sold = sold + new.quantity; END;";

static const char *const statements[] = {
    "CREATE INDEX customer_by_name ON customer(name COLLATE NOCASE)",
    "ANALYZE",
    "SELECT city, count(*), sum(quantity), round(avg(price), 4) FROM sale"
    "  JOIN customer ON customer.id = sale.customer GROUP BY city ORDER BY 2 DESC, 1",
    "SELECT item, price FROM sale ORDER BY price * quantity DESC, id",
    "SELECT id, sum(quantity) OVER running, rank() OVER running FROM sale"
    "  WINDOW running AS (PARTITION BY customer ORDER BY day, id) ORDER BY id",
    "SELECT count(*), max(name) FROM customer WHERE name LIKE '%ter%' OR city GLOB '*[lm]?'",
    "SELECT name FROM customer AS c WHERE NOT EXISTS"
    "  (SELECT 1 FROM sale WHERE customer = c.id AND price > 80) ORDER BY id",
    "WITH RECURSIVE chain(id, depth) AS (SELECT id, 0 FROM customer WHERE id % 3 = 0 UNION ALL"
    "  SELECT parent, depth + 1 FROM customer JOIN chain USING(id) WHERE parent > 0)"
    "  SELECT depth, count(*) FROM chain GROUP BY depth",
    "SELECT strftime('%Y-%m', '2020-01-01', day || ' days') AS month, printf('%.2f', total(price)),"
    "  count(DISTINCT item) FROM sale GROUP BY month",
    "SELECT value ->> 'item', value -> '$.price' FROM json_each((SELECT json_group_array("
    "  json_object('item', item, 'price', price)) FROM sale WHERE id % 5 = 0))",
    "SELECT upper(substr(item, 2)), hex(item) FROM stock EXCEPT SELECT upper(city), '' FROM customer",
    "SAVEPOINT trial; DELETE FROM sale WHERE day % 2; SELECT count(*) FROM sale;"
    "  ROLLBACK TO trial; RELEASE trial",
    "UPDATE sale SET price = price * 1.1, day = day + 1 WHERE quantity BETWEEN 3 AND 5",
    "DELETE FROM sale WHERE item IN (SELECT item FROM stock WHERE sold % 4 = 0) RETURNING id",
    "ALTER TABLE customer ADD COLUMN note DEFAULT (9223372036854775807); VACUUM",
    "SELECT note + 1, -note - 1, note % -1, 1 << 63, CAST(1e30 AS INT) FROM customer LIMIT 1",
    "PRAGMA integrity_check",
};

struct summary {
    long rows;
    uint64_t hash;
};

static int add_row(void *context, int columns, char **values, char **names) {
    struct summary *summary = context;
    (void)names;
    summary->rows++;
    for (int i = 0; i < columns; i++)
        if (values[i])
            summary->hash = hash_bytes(summary->hash, values[i], strlen(values[i]) + 1);
    return 0;
}

static void expect(int status, int expected) {
    require(status == expected, sqlite3_errmsg(database));
}

static struct summary execute(const char *sql) {
    struct summary summary = {0};
    expect(sqlite3_exec(database, sql, add_row, &summary, NULL), SQLITE_OK);
    return summary;
}

static void bind_word(sqlite3_stmt *statement, int position) {
    char word[13];
    int length = (int)random_word(word);
    sqlite3_bind_text(statement, position, word, length, SQLITE_TRANSIENT);
}

static void insert_customers(int count) {
    sqlite3_stmt *insert;
    const char *sql = "INSERT INTO customer VALUES(NULL, ? || ' ' || ?, ?, ?)";
    expect(sqlite3_prepare_v2(database, sql, -1, &insert, NULL), SQLITE_OK);
    for (int i = 1; i <= count; i++) {
        for (int position = 1; position <= 3; position++)
            bind_word(insert, position);
        sqlite3_bind_int(insert, 4, (int)random_below((uint32_t)i));
        expect(sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

static void insert_sales(int count, uint32_t customers) {
    sqlite3_stmt *insert;
    const char *sql = "INSERT INTO sale VALUES(NULL, ?, ?, ?, ?, ?)";
    expect(sqlite3_prepare_v2(database, sql, -1, &insert, NULL), SQLITE_OK);
    for (int i = 0; i < count; i++) {
        sqlite3_bind_int64(insert, 1, 1 + random_below(customers));
        bind_word(insert, 2);
        sqlite3_bind_int64(insert, 3, 1 + random_below(9));
        sqlite3_bind_double(insert, 4, random_below(10000) / 100.0);
        sqlite3_bind_int64(insert, 5, random_below(1500));
        expect(sqlite3_step(insert), SQLITE_DONE);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

/* Each is parsed and planned anew. */
static uint64_t small_queries(int count, uint32_t customers) {
    uint64_t hash = 0;
    for (int i = 0; i < count; i++) {
        char *sql = sqlite3_mprintf("SELECT name, max(price) FROM customer LEFT JOIN sale"
                                    " ON customer = customer.id WHERE customer.id = %u",
                                    1 + random_below(customers));
        hash = hash * 31 + execute(sql).hash;
        sqlite3_free(sql);
    }
    return hash;
}

int main(int argc, char **argv) {
    int customers = read_arguments(argc, argv) * 300;
    expect(sqlite3_open(":memory:", &database), SQLITE_OK);
    execute(schema);
    execute("BEGIN");
    insert_customers(customers);
    insert_sales(customers * 8, (uint32_t)customers);
    execute("COMMIT");
    printf("small queries: hash %016lx\n", small_queries(customers, (uint32_t)customers));
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++) {
        struct summary summary = execute(statements[i]);
        printf("%.30s: %ld rows, hash %016lx\n", statements[i], summary.rows, summary.hash);
    }
    expect(sqlite3_close(database), SQLITE_OK);
}
