package helm

import (
	"database/sql"
	"errors"
	"fmt"
	"os"

	"kubego/module_utils/ansible"
)

// storageDriver names the driver that holds the release's records. Helm's SQL driver creates or migrates
// its tables as it connects, so check mode gets it only where there is nothing left to set up.
func (s *session) storageDriver() (string, error) {
	name := os.Getenv("HELM_DRIVER")
	if name != "sql" {
		return name, nil
	}
	address := os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING")
	s.task.Conceal(ansible.URLPasswords(address)...)
	if !s.task.CheckMode {
		return name, nil
	}
	database, err := sql.Open("postgres", address)
	if err != nil {
		return "", err
	}
	defer database.Close()
	var releases, labels bool
	const tables = `SELECT to_regclass('releases_v1') IS NOT NULL, to_regclass('custom_labels_v1') IS NOT NULL`
	switch err := database.QueryRowContext(s.ctx, tables).Scan(&releases, &labels); {
	case err != nil:
		return "", fmt.Errorf("cannot read the database: %w", err)
	case !releases:
		return "memory", nil
	case !labels:
		return "", errors.New("the database has the tables of an older Helm, and check mode does not migrate them; run helm_info once without it")
	}
	return name, nil
}
