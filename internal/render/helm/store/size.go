package store

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	quickgzip "github.com/klauspost/compress/gzip"
)

// Limit is the most that a Secret or a ConfigMap can hold.
const Limit = 1 << 20

// Nearly every release is seen to fit by a margin, with a packer that is far quicker than Helm's.
const surelyFits = Limit * 9 / 10

// BytesOverLimit returns by how many bytes the record would pass Limit, or 0 if it fits.
func BytesOverLimit(record any) (int, error) {
	var size counter
	// Neither fails with a level that exists.
	quick, _ := quickgzip.NewWriterLevel(&size, gzip.BestSpeed)
	asHelm, _ := gzip.NewWriterLevel(&size, gzip.BestCompression)
	for _, packer := range []io.WriteCloser{quick, asHelm} {
		size = 0
		if err := errors.Join(json.MarshalWrite(packer, record, jsonv1.DefaultOptionsV1()), packer.Close()); err != nil {
			return 0, fmt.Errorf("cannot encode the release, and neither can Helm: %w", err)
		}
		if size.inBase64() < surelyFits {
			break
		}
	}
	return max(0, size.inBase64()-Limit), nil
}

// counter counts the bytes that are written to it.
type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}

func (c *counter) inBase64() int { return base64.StdEncoding.EncodedLen(int(*c)) }
