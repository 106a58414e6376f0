package shell

import (
	"bytes"
	"cmp"
	"io"
	"slices"

	"github.com/assay-kernel/assay/harness/engine"
)

type secret struct{ value, standIn []byte }

// secretsOf lists the secrets of both steps, the longest first, since one may
// begin with another.
func secretsOf(job engine.Job) (secrets []secret) {
	add := func(byName map[string]string) {
		for name, value := range byName {
			if len(value) >= engine.MinSecretBytes {
				secrets = append(secrets, secret{[]byte(value), []byte("[secret " + name + "]")})
			}
		}
	}
	add(job.Secrets)
	if job.Then != nil {
		add(job.Then.Secrets)
	}
	slices.SortFunc(secrets, func(a, b secret) int {
		return cmp.Or(len(b.value)-len(a.value), bytes.Compare(a.standIn, b.standIn))
	})
	return secrets
}

// masker replaces secrets as they pass, however the writes divide them. Masking
// a finished log would miss one that the cut in its middle had halved.
type masker struct {
	to      io.Writer
	secrets []secret
	held    []byte
}

func (m *masker) Write(p []byte) (int, error) {
	if len(m.secrets) == 0 {
		return m.to.Write(p)
	}
	m.held = append(m.held, p...)
	m.pass(len(m.held) - len(m.secrets[0].value) + 1)
	return len(p), nil
}

func (m *masker) flush() { m.pass(len(m.held)) }

// pass writes out all that begins before end.
func (m *masker) pass(end int) {
	written, at := 0, 0
	for at < end {
		i := slices.IndexFunc(m.secrets, func(s secret) bool { return bytes.HasPrefix(m.held[at:], s.value) })
		if i < 0 {
			at++
			continue
		}
		_, _ = m.to.Write(m.held[written:at])
		_, _ = m.to.Write(m.secrets[i].standIn)
		at += len(m.secrets[i].value)
		written = at
	}
	_, _ = m.to.Write(m.held[written:at])
	m.held = append(m.held[:0], m.held[at:]...)
}

func mask(content []byte, secrets []secret) []byte {
	masked := bytes.NewBuffer([]byte{})
	m := masker{to: masked, secrets: secrets}
	_, _ = m.Write(content)
	m.flush()
	return masked.Bytes()
}
