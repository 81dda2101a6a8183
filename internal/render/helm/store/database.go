package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/lib/pq"
)

const undefinedTable = "42P01"

// database reads records from the table of Helm's SQL driver.
type database struct{ connection string }

func (d database) open() (*sql.DB, error) {
	connector, err := pq.NewConnector(d.connection)
	if err != nil {
		// The parser's message quotes the string, and so the password.
		return nil, errors.New("HELM_DRIVER_SQL_CONNECTION_STRING is not a PostgreSQL connection string")
	}
	return sql.OpenDB(connector), nil
}

func (d database) list(ctx context.Context, namespace, name string) ([]record, error) {
	db, err := d.open()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, `SELECT key, name, namespace, status, version FROM releases_v1
		WHERE owner = 'helm' AND $1 IN ('', namespace) AND $2 IN ('', name)`, namespace, name)
	if refusal, ok := errors.AsType[*pq.Error](err); ok && refusal.Code == undefinedTable {
		return nil, nil // Helm has not used this database yet.
	}
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var records []record
	for rows.Next() {
		var r record
		if err := rows.Scan(&r.key, &r.name, &r.namespace, &r.status, &r.revision); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, rows.Err()
}

func (d database) body(ctx context.Context, r record) ([]byte, error) {
	db, err := d.open()
	if err != nil {
		return nil, err
	}
	defer db.Close()
	var body []byte
	err = db.QueryRowContext(ctx, `SELECT body FROM releases_v1 WHERE key = $1 AND namespace = $2`, r.key, r.namespace).Scan(&body)
	return body, err
}
