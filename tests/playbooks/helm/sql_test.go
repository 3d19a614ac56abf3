package helm

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"kubego/tests/harness"
)

// postgres starts an empty database on a socket of its own. It gives its connection string, and a way to query it.
func postgres(t *testing.T, h *harness.H) (address string, query func(string) string) {
	folder := socketFolder(t)
	if os.Geteuid() == 0 && h.Command("unshare", "--user", "true").Code != 0 {
		h.Skip("as root, PostgreSQL needs a user namespace")
	}
	start := func(program string, words ...string) *harness.Process {
		if program = h.Tool("postgresql", program); os.Geteuid() != 0 {
			return h.Start(program, words...)
		}
		// PostgreSQL does not run as root, and another user could not reach the tool cache.
		return h.Start("unshare", append([]string{"--map-user=65534", "--map-group=65534", program}, words...)...)
	}
	start("initdb", "--pgdata=database", "--username=helm", "--auth=trust", "--no-sync").Wait().OK()
	server := start("postgres", "-D", "database", "-k", folder, "-c", "listen_addresses=", "-c", "fsync=off")
	require.Eventually(t, func() bool { return strings.Contains(server.Output(), "ready to accept") }, time.Minute, 20*time.Millisecond)
	address = "host=" + folder + " user=helm dbname=postgres sslmode=disable"
	return address, func(statement string) string {
		return strings.TrimSpace(h.Command(h.Tool("postgresql", "psql"), "-XAtc", statement, address).OK().Stdout)
	}
}

func TestSQLDriver(t *testing.T) {
	h := harness.New(t)
	address, query := postgres(t, h)
	h.Env["HELM_DRIVER"], h.Env["HELM_DRIVER_SQL_CONNECTION_STRING"] = "sql", address
	const tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"
	shop, info := release(h, "shop", write(t, h, "app", app)), args{"name": "shop", "namespace": h.Namespace}

	assert.True(t, ok(t, h.Module("helm", with(shop, checkMode))).Changed())
	assert.False(t, ok(t, h.Module("helm_info", with(info, checkMode))).Has("status"))
	assert.Equal(t, "0", query(tables))

	converge(t, h, "helm", shop)
	converge(t, h, "helm", with(shop, args{"values": args{"colour": "green"}}))
	assert.Equal(t, "2", query("SELECT count(*) FROM releases_v1"))
	assert.Equal(t, "custom_labels\ninit", query("SELECT id FROM gorp_migrations ORDER BY id"), "sqlMigrations must name them all")
	assert.Contains(t, h.Command(h.Tool("helm3", "helm"), "status", "shop", "-n", h.Namespace).OK().Stdout, "REVISION: 2")

	query("DROP TABLE custom_labels_v1; DELETE FROM gorp_migrations WHERE id = 'custom_labels'")
	assert.Contains(t, failure(t, h.Module("helm", with(shop, checkMode))), "lacks a migration")
	assert.Equal(t, "2", query(tables))
	ok(t, h.Module("helm_info", info))
	converge(t, h, "helm", with(info, args{"state": "absent"}))

	query("DROP TABLE gorp_migrations")
	assert.Contains(t, failure(t, h.Module("helm_info", with(info, checkMode))), "lacks a migration")
	assert.Equal(t, "2", query(tables))

	for _, invalid := range []string{"postgres://helm@/db%zz?password=" + marker, address + " password=top " + marker} {
		h.Env["HELM_DRIVER_SQL_CONNECTION_STRING"] = invalid
		for _, mode := range []args{checkMode, nil} {
			refused := h.Module("helm_info", with(info, mode))
			assert.Contains(t, failure(t, refused), "not a valid PostgreSQL connection string")
			assert.NotContains(t, refused.JSON(), marker)
		}
	}
}
