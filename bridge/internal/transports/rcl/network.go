//go:build rcl

package rcl

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

// Closing a writer would otherwise wait a second for a frozen reader. A user's own setting comes later, and wins.
const cycloneLinger = `<CycloneDDS><Domain><Internal>` +
	`<WriterLingerDuration>100 ms</WriterLingerDuration></Internal></Domain></CycloneDDS>`

const cycloneLoopback = `<CycloneDDS><Domain><General>
<Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>
<AllowMulticast>false</AllowMulticast></General>
<Discovery><ParticipantIndex>auto</ParticipantIndex>
<MaxAutoParticipantIndex>64</MaxAutoParticipantIndex>
<Peers><Peer address="127.0.0.1"/></Peers></Discovery></Domain></CycloneDDS>`

// Naming a unicast locator is what turns Fast DDS's multicast listener off.
// The range covers all of a domain's ports, because older releases give each
// new node of a process the next port, even after the earlier nodes have closed.
const fastDDSLoopback = `<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<transport_descriptors><transport_descriptor>
<transport_id>loopback</transport_id><type>UDPv4</type>
<maxInitialPeersRange>119</maxInitialPeersRange>
<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
</transport_descriptor></transport_descriptors>
<participant profile_name="loopback" is_default_profile="true"><rtps>
<userTransports><transport_id>loopback</transport_id></userTransports>
<useBuiltinTransports>false</useBuiltinTransports>
<builtin>
<metatrafficUnicastLocatorList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></metatrafficUnicastLocatorList>
<initialPeersList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList>
</builtin>
</rtps></participant>
</profiles>`

// network is global because the settings are: an RMW takes its
// settings only from the environment, and Fast DDS reads them only once.
var network struct {
	sync.Mutex
	chosen, loopback bool
}

// withNetwork runs open in the environment that the RMW needs, and then puts
// the old one back.
func (n *node) withNetwork(loopback bool, open func() error) (err error) {
	rmw := n.rmw
	network.Lock()
	defer network.Unlock()
	if network.chosen && network.loopback != loopback {
		return errors.New("one process cannot have nodes both on loopback and on the network")
	}
	settings := map[string]string{}
	switch {
	case isCyclone(rmw) && loopback:
		settings = noROSDiscovery()
		settings["CYCLONEDDS_URI"] = cycloneLinger + "," + cycloneLoopback
	case isCyclone(rmw):
		settings["CYCLONEDDS_URI"] = cycloneLinger + "," + os.Getenv("CYCLONEDDS_URI")
	case isFastDDS(rmw) && loopback:
		profile, failed := os.CreateTemp("", "espalier-loopback-*.xml")
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, os.Remove(profile.Name())) }()
		_, failed = profile.WriteString(fastDDSLoopback)
		failed = errors.Join(failed, profile.Close())
		if failed != nil {
			return failed
		}
		settings = onlyFastDDSProfile(profile.Name())
	case isZenoh(rmw) && loopback:
		settings, n.port, err = zenohOnLoopback(n.domain)
		if err != nil {
			return err
		}
	case loopback:
		return fmt.Errorf("%s cannot be kept on loopback; set RMW_IMPLEMENTATION to rmw_fastrtps_cpp, "+
			"rmw_cyclonedds_cpp or rmw_zenoh_cpp", rmw)
	}
	for name, value := range settings {
		old := os.Getenv(name)
		defer func() { err = errors.Join(err, setenv(name, old)) }()
		if err := setenv(name, value); err != nil {
			return err
		}
	}
	network.chosen, network.loopback = true, loopback
	return open()
}

// noROSDiscovery leaves discovery to the vendor's settings. ROS's own switches
// cannot confine a node: they add to a user's vendor settings, and on Jazzy
// they keep the other interfaces.
func noROSDiscovery() map[string]string {
	return map[string]string{
		"ROS_LOCALHOST_ONLY":            "",
		"ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
		"ROS_STATIC_PEERS":              "",
	}
}

func onlyFastDDSProfile(path string) map[string]string {
	settings := noROSDiscovery()
	settings["FASTRTPS_DEFAULT_PROFILES_FILE"] = path
	if os.Getenv("ROS_DISTRO") >= "kilted" {
		settings["FASTRTPS_DEFAULT_PROFILES_FILE"] = "" // From Kilted on, the old name draws a warning.
	}
	settings["FASTDDS_DEFAULT_PROFILES_FILE"] = path
	settings["SKIP_DEFAULT_XML_FILE"] = "1"
	for _, name := range []string{
		"FASTDDS_ENVIRONMENT_FILE", "ROS_DISCOVERY_SERVER", "RMW_FASTRTPS_USE_QOS_FROM_XML", "ROS2_EASY_MODE",
	} {
		settings[name] = ""
	}
	return settings
}

// setenv unsets a variable that is given no value.
func setenv(name, value string) error {
	if value == "" {
		return os.Unsetenv(name)
	}
	return os.Setenv(name, value)
}
