package e2e

import (
	"database/sql"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	// The driver of the database that the test looks into.
	_ "github.com/lib/pq"
)

// startPostgres starts a server of its own on loopback, and returns the start of a connection string.
func startPostgres(t *testing.T) string {
	t.Helper()
	postgres := need(t, "postgres")
	dir, err := os.MkdirTemp("", "diff2-postgres-")
	require.NoError(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	command := func(arguments ...string) *exec.Cmd {
		// PostgreSQL refuses to run as root, so root is someone else in a user namespace.
		if os.Geteuid() == 0 {
			arguments = append([]string{"unshare", "--user", "--map-user=65534", "--map-group=65534"}, arguments...)
		}
		return exec.Command(arguments[0], arguments[1:]...)
	}
	output, err := command(filepath.Join(filepath.Dir(postgres), "initdb"), "--no-sync", "--auth=trust", "--username=helm", "--pgdata", dir).CombinedOutput()
	require.NoError(t, err, string(output))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	_, port, _ := net.SplitHostPort(free.Addr().String())
	require.NoError(t, free.Close())
	server := command(postgres, "-D", dir, "-h", "127.0.0.1", "-p", port, "-k", "", "-F")
	require.NoError(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() })
	return "host=127.0.0.1 sslmode=disable user=helm password=sql-canary port=" + port
}

func TestSQLDriver(t *testing.T) {
	t.Parallel()
	server := startPostgres(t)
	admin, err := sql.Open("postgres", server+" dbname=postgres")
	require.NoError(t, err)
	defer admin.Close()
	require.Eventually(t, func() bool { return admin.Ping() == nil }, time.Minute, 100*time.Millisecond)
	for _, helm := range []helmProgram{world.helm3, world.helm4} {
		_, err := admin.Exec("CREATE DATABASE " + helm.String())
		require.NoError(t, err)
		connection := server + " dbname=" + helm.String()
		database, err := sql.Open("postgres", connection)
		require.NoError(t, err)
		defer database.Close()
		u := newUser(t, helm).with("HELM_DRIVER=sql", "HELM_DRIVER_SQL_CONNECTION_STRING="+connection)
		u.chart("old", configMap)
		u.chart("new", edit(configMap, "blue", "red"))

		// Helm itself connects, and creates its tables, before it starts a plugin.
		u.expect(2, "diff2", "upgrade", "r", "old", "--install", "--detailed-exitcode")
		var tables int
		require.NoError(t, database.QueryRow("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").Scan(&tables))
		assert.Zero(t, tables, "a plan must not create Helm's tables")

		u.must("helm", "install", "r", "old")
		assert.Contains(t, u.expect(2, "helm", "diff2", "upgrade", "r", "new", "--detailed-exitcode").stdout, "colour: red")
		u.must("helm", "upgrade", "r", "new")
		u.must("helm", "diff2", "upgrade", "r", "new", "--detailed-exitcode")
		u.expect(2, "helm", "diff2", "revision", "r", "1", "--detailed-exitcode")

		_, err = database.Exec("UPDATE releases_v1 SET body = 'junk' WHERE version = 2")
		require.NoError(t, err)
		assert.Contains(t, u.expect(1, "helm", "diff2", "upgrade", "r", "new", "--install").stderr, "sh.helm.release.v1.r.v2")
		broken := u.with("HELM_DRIVER_SQL_CONNECTION_STRING=postgres://helm:sql-canary@127.0.0.1:port/x")
		assert.NotContains(t, broken.expect(1, "diff2", "upgrade", "r", "new", "--install").stderr, "canary")
	}
}
