package records

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/lib/pq"
	"helm.sh/helm/v3/pkg/storage/driver"

	"kubego/module_utils/ansible"
)

// writeGrace leaves time, before the module must stop, to mark a revision whose request hangs as failed.
const writeGrace = 5 * time.Second

// Connect returns the driver of a name. Each of its requests to the cluster must take its context from
// requestContext, and pass through the transport that wrap returns.
type Connect func(driverName string, requestContext func() context.Context, wrap func(http.RoundTripper) http.RoundTripper) (driver.Driver, error)

// connecting keeps releases that run side by side from all creating the SQL driver's tables.
var connecting sync.Mutex

// Open connects to the storage that HELM_DRIVER names.
func Open(ctx context.Context, task *ansible.Task, namespace, name string, connect Connect) (*Store, error) {
	store := &Store{task: task, namespace: namespace, name: name, methods: applyMethods{serverSide: map[int]bool{}}}
	// Once a write to the records has begun, a signal must not keep its outcome from being recorded.
	requestContext := func() context.Context {
		if store.written {
			return ansible.Outlast(ctx, writeGrace)
		}
		return ctx
	}
	chosen, err := driverName(ctx, task.CheckMode)
	if err == nil {
		connecting.Lock()
		store.Driver, err = connect(chosen, requestContext, store.methods.wrap)
		connecting.Unlock()
	}
	if err != nil {
		return nil, fmt.Errorf("HELM_DRIVER: %w", err)
	}
	if store.inDatabase = os.Getenv("HELM_DRIVER") == "sql"; store.inDatabase {
		earlier, err := task.Notes(slices.DeleteFunc(store.notePath(), func(part string) bool { return part == "" })...)
		if len(earlier) > 0 {
			task.Warn("An earlier task would change release %s/%s, whose records check mode cannot write in a database.", earlier[0].Path[1], earlier[0].Path[2])
			task.SetChangesIncomplete()
		}
		return store, err
	}
	return store, nil
}

// sqlMigrations are those that Helm's SQL driver runs unless the database lists them.
var sqlMigrations = []string{"init", "custom_labels"}

// driverName names the driver that holds the release's records. Helm's SQL driver creates or migrates
// its tables as it connects, so check mode gets it only where there is nothing left to set up.
func driverName(ctx context.Context, checkMode bool) (string, error) {
	name := os.Getenv("HELM_DRIVER")
	if name != "sql" {
		return name, nil
	}
	connector, err := pq.NewConnector(os.Getenv("HELM_DRIVER_SQL_CONNECTION_STRING"))
	if err != nil {
		// The parser's error would quote the password.
		return "", errors.New("HELM_DRIVER_SQL_CONNECTION_STRING is not a valid PostgreSQL connection string; quote a value with spaces, or escape it in a URL")
	}
	if !checkMode {
		return name, nil
	}
	database := sql.OpenDB(connector)
	defer database.Close()
	var used, tracked bool
	migrations := 0
	err = database.QueryRowContext(ctx, `SELECT to_regclass('releases_v1') IS NOT NULL, to_regclass('gorp_migrations') IS NOT NULL`).Scan(&used, &tracked)
	if err == nil && tracked {
		err = database.QueryRowContext(ctx, `SELECT count(*) FROM gorp_migrations WHERE id = ANY($1)`, pq.Array(sqlMigrations)).Scan(&migrations)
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
