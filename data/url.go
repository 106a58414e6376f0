package data

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/assay-kernel/assay/stdlib/formats"
)

func isURL(source string) bool {
	scheme, _, found := strings.Cut(source, "://")
	return found && (scheme == "https" || scheme == "http" || scheme == "hf")
}

// hubPath is hf://[datasets/]owner/name[@revision]/path, as pandas and DuckDB take it.
var hubPath = regexp.MustCompile(`^hf://((?:datasets/|spaces/)?[^/@]+/[^/@]+)(?:@([^/]+))?/([^*]+)$`)

// fetchURL downloads one file. The name that it returns is the URL without the
// password or the query, either of which may be a secret.
func fetchURL(ctx context.Context, source string) (name string, content []byte, err error) {
	d, remedy := download{address: source, limit: formats.MaxFileBytes}, "check the address and the network"
	if name = source; strings.HasPrefix(source, "hf://") {
		match := hubPath.FindStringSubmatch(source)
		if match == nil || strings.Count(source, "/") < 5 && strings.HasPrefix(source, "hf://datasets/") {
			return "", nil, fmt.Errorf("%s names no single file; write it like hf://datasets/owner/name/results.parquet", source)
		}
		endpoint := strings.TrimSuffix(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
		d.address = fmt.Sprintf("%s/%s/resolve/%s/%s", endpoint, match[1], cmp.Or(match[2], "main"), (&url.URL{Path: match[3]}).EscapedPath())
		d.token = os.Getenv("HF_TOKEN")
	} else if address, err := url.Parse(source); err == nil {
		name = address.Scheme + "://" + address.Host + address.Path
	} else {
		return "", nil, fmt.Errorf("the address is not a URL (%w); check it", rootCause(err))
	}

	content, err = d.get(ctx)
	switch code, _ := errors.AsType[statusError](err); {
	case ctx.Err() != nil:
		return "", nil, ctx.Err()
	case err == nil && isWebPage(content):
		return "", nil, fmt.Errorf("%s is a web page; give the address of the raw file", name)
	case err == nil:
		return name, content, nil
	case errors.Is(err, errOverLimit):
		remedy = fmt.Sprintf("the limit is %d GiB", formats.MaxFileBytes>>30)
	case strings.HasPrefix(source, "hf://") && (code == http.StatusUnauthorized || code == http.StatusForbidden):
		remedy = "check the name, and set HF_TOKEN if the repository is private or gated"
	}
	return "", nil, fmt.Errorf("cannot get %s (%w); %s", name, rootCause(err), remedy)
}

func isWebPage(content []byte) bool {
	start := bytes.ToLower(bytes.TrimSpace(content[:min(len(content), 256)]))
	return bytes.HasPrefix(start, []byte("<!doctype html")) || bytes.HasPrefix(start, []byte("<html"))
}
