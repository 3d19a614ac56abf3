package helm

import (
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/lib/pq"
)

// sqlMigrations are those that Helm's SQL driver runs unless the database lists them.
var sqlMigrations = []string{"init", "custom_labels"}

// storageDriver names the driver that holds the release's records. Helm's SQL driver creates or migrates
// its tables as it connects, so check mode gets it only where there is nothing left to set up.
func (s *session) storageDriver() (string, error) {
	name := os.Getenv("HELM_DRIVER")
	if name != "sql" {
		return name, nil
	}
	connector, err := pq.NewConnector(os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING"))
	if err != nil {
		// The parser's own words would quote the password.
		return "", errors.New("HELM_DRIVER_SQL_CONNECTION_STRING is not a valid PostgreSQL connection string; quote a value with spaces, or escape it in a URL")
	}
	if !s.task.CheckMode {
		return name, nil
	}
	database := sql.OpenDB(connector)
	defer database.Close()
	var used, tracked bool
	migrations := 0
	err = database.QueryRowContext(s.ctx, `SELECT to_regclass('releases_v1') IS NOT NULL, to_regclass('gorp_migrations') IS NOT NULL`).Scan(&used, &tracked)
	if err == nil && tracked {
		err = database.QueryRowContext(s.ctx, `SELECT count(*) FROM gorp_migrations WHERE id = ANY($1)`, pq.Array(sqlMigrations)).Scan(&migrations)
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read the database: %w", err)
	case migrations == len(sqlMigrations):
		return name, nil
	case used:
		return "", errors.New("the database lacks a migration of this Helm's, and check mode does not run it; run helm_info once without check mode")
	}
	return "memory", nil
}
