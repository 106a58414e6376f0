// Package wire carries Jupyter's signed messages over ZeroMQ.
//
// Reference: "Messaging in Jupyter", protocol version 5.3.
package wire

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
)

// Connection is the file in which a front end tells a kernel where to listen.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	contents, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(contents, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	if err := c.check(); err != nil {
		return c, fmt.Errorf("%s: %w; Jupyter writes this file when it starts the kernel", path, err)
	}
	return c, nil
}

func (c Connection) check() error {
	switch {
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("transport %q is not tcp or ipc", c.Transport)
	case c.IP == "" || min(c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort) <= 0:
		return fmt.Errorf("an address and five ports are needed")
	case c.Key != "" && signatureSchemes[c.SignatureScheme] == nil:
		return fmt.Errorf("signature scheme %q is not hmac-sha256 or hmac-sha512", c.SignatureScheme)
	}
	return nil
}

func (c Connection) listen(port int) (net.Listener, error) {
	if c.Transport == "tcp" {
		host := c.IP
		if host == "*" {
			host = ""
		}
		return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
	}
	path := fmt.Sprintf("%s-%d", c.IP, port)
	// A kernel that was killed before a restart leaves its socket file behind.
	if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSocket != 0 {
		_ = os.Remove(path)
	}
	return net.Listen("unix", path)
}
