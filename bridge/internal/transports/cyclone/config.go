//go:build cgo && linux

package cyclone

import (
	"crypto/rand"
	"fmt"
	"html"
	"strings"

	"github.com/espalier-bt/espalier/bridge/transport"
)

const (
	// Deleting a writer would otherwise wait a second for a frozen reader.
	noLinger    = "<Internal><WriterLingerDuration>0 s</WriterLingerDuration></Internal>"
	noMulticast = "<General><AllowMulticast>false</AllowMulticast></General>"
	// Unicast discovery tries one port for each index. The default allows only ten processes.
	indexedPorts = "<Discovery><ParticipantIndex>auto</ParticipantIndex>" +
		"<MaxAutoParticipantIndex>64</MaxAutoParticipantIndex></Discovery>"
)

// domainConfig returns Cyclone's configuration for a node. Cyclone itself
// knows none of ROS's variables, and skips CYCLONEDDS_URI when given a string.
func domainConfig(c transport.Config, getenv func(string) string) (string, error) {
	if err := checkSecurity(getenv); err != nil {
		return "", err
	}
	if c.Loopback {
		return domainXML(noLinger + loopbackInterface() + noMulticast + indexedPorts + peers("127.0.0.1")), nil
	}
	discovery, err := discoveryConfig(c.Distro, getenv)
	if err != nil {
		return "", err
	}
	config := domainXML(noLinger + discovery)
	if uri := getenv("CYCLONEDDS_URI"); uri != "" {
		config += "," + uri
	}
	return config, nil
}

func discoveryConfig(distro string, getenv func(string) string) (string, error) {
	localhostOnly := getenv("ROS_LOCALHOST_ONLY") == "1" && obeysLocalhostOnly(distro)
	if localhostOnly && (beforeIron(distro) || distro == "") {
		return loopbackInterface(), nil
	}
	if beforeIron(distro) {
		return "", nil
	}
	if localhostOnly {
		return noMulticast + indexedPorts + peers("localhost"), nil
	}
	static := strings.FieldsFunc(getenv("ROS_STATIC_PEERS"), func(r rune) bool { return r == ';' || r == ' ' })
	switch reach := getenv("ROS_AUTOMATIC_DISCOVERY_RANGE"); reach {
	case "", "SUBNET":
		if len(static) == 0 {
			return "", nil
		}
		return indexedPorts + peers(static...), nil
	case "LOCALHOST":
		return noMulticast + indexedPorts + peers(append(static, "localhost")...), nil
	case "OFF":
		// Participants with different tags ignore each other.
		return noMulticast + "<Discovery><ParticipantIndex>none</ParticipantIndex><Tag>" + rand.Text() +
			"</Tag></Discovery>", nil
	case "SYSTEM_DEFAULT":
		return "", nil
	default:
		return "", fmt.Errorf("ROS_AUTOMATIC_DISCOVERY_RANGE is %q: use SUBNET, LOCALHOST, OFF or SYSTEM_DEFAULT", reach)
	}
}

func domainXML(body string) string {
	return `<CycloneDDS><Domain id="any">` + body + "</Domain></CycloneDDS>"
}

func loopbackInterface() string {
	if !hasInterfaceList {
		return "<General><NetworkInterfaceAddress>127.0.0.1</NetworkInterfaceAddress></General>"
	}
	return `<General><Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces></General>`
}

func peers(addresses ...string) string {
	var list strings.Builder
	for _, address := range addresses {
		fmt.Fprintf(&list, `<Peer address="%s"/>`, html.EscapeString(address))
	}
	return "<Discovery><Peers>" + list.String() + "</Peers></Discovery>"
}
