//go:build cgo && linux

package cyclone

import "strings"

// guid is a DDS GUID. Its first two bytes name the vendor.
type guid = [16]byte

// isCyclone tells whether an endpoint's services carry their request headers as ours do.
func isCyclone(id guid) bool { return id[0] == 0x01 && id[1] == 0x10 }

func ddsTopic(name string) string     { return "rt" + name }
func requestTopic(name string) string { return "rq" + name + "Request" }
func replyTopic(name string) string   { return "rr" + name + "Reply" }

// ddsType turns pkg/msg/T into pkg::msg::dds_::T_.
func ddsType(name string) string {
	cut := strings.LastIndexByte(name, '/') + 1
	return strings.ReplaceAll(name[:cut], "/", "::") + "dds_::" + name[cut:] + "_"
}

// rosType undoes ddsType. A type that is not from ROS keeps its name.
func rosType(name string) string {
	scope, base, ok := strings.Cut(name, "::dds_::")
	if !ok {
		return name
	}
	return strings.ReplaceAll(scope, "::", "/") + "/" + strings.TrimSuffix(base, "_")
}

// userValue finds a key in USER_DATA of the form "key=value;key=value;".
func userValue(data, key string) string {
	for pair := range strings.SplitSeq(data, ";") {
		if value, ok := strings.CutPrefix(pair, key+"="); ok {
			return value
		}
	}
	return ""
}

// beforeIron tells whether a distribution has 24-byte Gids, no type hashes and no discovery ranges.
func beforeIron(distro string) bool {
	return distro == "humble" || distro == "galactic" || distro == "foxy"
}
