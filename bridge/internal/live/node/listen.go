package node

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"strings"

	"golang.org/x/net/netutil"
)

// mostClients limits the connections to one port. Any more wait until one has gone.
const mostClients = 16

// fullAddress reads [HOST:]PORT. With no host it is on the loopback interface.
func fullAddress(address string) (string, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", errors.New("it must be a PORT or HOST:PORT")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

func checkAddress(value any) (err error) {
	if address := value.(string); address != "" {
		_, err = fullAddress(address)
	}
	return err
}

func listen(address string) (net.Listener, error) {
	address, err := fullAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	return netutil.LimitListener(listener, mostClients), nil
}
