"""What SONiC does where its config is silent.

The sources are files of sonic-swss at e6b0c5b, of sonic-buildimage at 086b03b, and SAI's headers.
"""

# cfgmgr/portmgr.h, which teammgr.cpp shares, and vlanmgr.cpp.
MTU = 9100
IS_PORT_UP = False
IS_VLAN_UP = True

# saiport.h: a port with no map trusts nothing, and its packets get SAI_PORT_ATTR_QOS_DEFAULT_TC.
UNTRUSTED_CLASS = "0"
# saiqosmap.h: a map sends a DSCP or CoS that it leaves out to class 0, and such a class to queue 0.
# saiport.h: a port with no map to queues sends all by queue 0.
UNMAPPED_CLASS = "0"
UNMAPPED_QUEUE = 0

# orchagent/qosorch.cpp and sonic-wred-profile.yang.
MARK_PROBABILITY_PERCENT = 100

# cfgmgr/buffermgr.cpp: in this model each PFC priority of a port with a cable length gets a lossless priority group
# of the same number, with a profile whose name begins so.
BUFFER_MODEL = "traditional"
GENERATED_PROFILE = "pg_lossless_"

# docker-fpm-frr/docker_init.sh: in these modes FRR keeps its own files. In the others they are made from the tables,
# with multipath-relax (constants.yml), no ebgp-requires-policy and Loopback0 as router ID (bgpd.main.conf.j2).
MODES_WITH_OWN_FRR_FILES = ("split", "split-unified")
ROUTER_ID_PORT = "Loopback0"
# bgpd/templates/general/peer-group.conf.j2 gives this type of device `allowas-in`, and a LeafRouter too under BBR.
TYPE_THAT_ACCEPTS_OWN_AS = "ToRRouter"

# What a fix uses where it is given no figure: AZURE_LOSSLESS of files/build_templates/qos_config.j2, and what
# `pfcwd start_default` (sonic-utilities, pfcwd/main.py) gives a switch of 64 ports.
STOCK_ECN_BYTES = (1048576, 2097152)
STOCK_ECN_PERCENT = 5
STOCK_WATCHDOG_MS = 400
