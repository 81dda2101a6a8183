package store

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	quickgzip "github.com/klauspost/compress/gzip"
)

// Limit is the most that a Secret or a ConfigMap can hold.
const Limit = 1 << 20

// BytesOverLimit returns by how many bytes the record would pass Limit, or 0 if it fits.
func BytesOverLimit(record any) (int, error) {
	data, err := json.Marshal(record)
	if err != nil {
		return 0, fmt.Errorf("cannot encode the release, and neither can Helm: %w", err)
	}
	// Helm packs with the standard library at its slowest level. Nearly every release is seen to fit by a
	// far quicker packer, or by none.
	size := base64.StdEncoding.EncodedLen(len(data))
	var packed bytes.Buffer
	quick, _ := quickgzip.NewWriterLevel(&packed, gzip.BestSpeed)
	exact, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	for _, packer := range []io.WriteCloser{quick, exact} {
		if size < Limit*9/10 {
			return 0, nil
		}
		packed.Reset()
		_, err := packer.Write(data)
		if err = errors.Join(err, packer.Close()); err != nil {
			return 0, err
		}
		size = base64.StdEncoding.EncodedLen(packed.Len())
	}
	return max(0, size-Limit), nil
}
