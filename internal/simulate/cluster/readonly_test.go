package cluster

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyReadsAndDryRunsLeave(t *testing.T) {
	var arrived []string
	client := connectTo(t, func(_ http.ResponseWriter, r *http.Request) { arrived = append(arrived, r.Method+" "+r.URL.RawQuery) })
	for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
		for _, query := range []string{"", "dryRun=", "dryRun=All"} {
			request, err := http.NewRequest(method, client.Host()+"/?"+query, nil)
			require.NoError(t, err)
			if response, err := client.http.Do(request); err != nil {
				assert.ErrorAs(t, err, new(*WriteError))
			} else {
				response.Body.Close()
			}
		}
	}
	assert.Equal(t, []string{"GET ", "GET dryRun=", "GET dryRun=All", "POST dryRun=All", "PUT dryRun=All", "PATCH dryRun=All"}, arrived)
}
