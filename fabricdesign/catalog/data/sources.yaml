# Where the catalog's figures were read. Compiled by a model; second-hand accounts say so.
sources:
  sonic: 'github.com/sonic-net/sonic-buildimage @086b03bd (2026-08): device/<vendor>/<platform>/ platform.json,
    port_config.ini, hwsku.json, pg_profile_lookup.ini, sai.profile, buffer templates;
    platform/mellanox/asic_table.j2; Micas cpo.py'
  hedgehog: 'github.com/githedgehog/fabric @78827deb (2026-07): pkg/ctrl/switchprofile/p_bcm_celestica_ds5000.go'
  ocp: 'github.com/opencomputeproject/OCP-OCDAI-training-fabric @de057e89 (2026-06): READMEs and bom.csv'
  netbox: 'github.com/netbox-community/devicetype-library (CC0): device-types/{Nvidia,Arista,Cisco,Edgecore}/
    (second-hand)'
  cumulus: 'github.com/CumulusNetworks/docs @0d9c2379: content/cumulus-linux-512/.../Switch-Port-Attributes.md'
  nv-sn5000: 'https://docs.nvidia.com/networking/display/sn5000/data+interfaces'
  nv-qm97: 'https://docs.nvidia.com/networking/display/QM97X0PUB/Interfaces'
  nv-100g: 'https://docs.nvidia.com/networking/display/400g100gpam4ovpub and its linkx-100g-pam4-product-line-overview
    page (2025-11-27); CABLEOVpub/Key+Technologies'
  nv-copper: 'https://docs.nvidia.com/networking/display/400g100gpam4ovpub/copper-dac-and-lacc-cables-overview
    (2025-11-27)'
  nv-xdr: 'https://docs.nvidia.com/networking/display/800g200gpam4list'
  nv-struct: 'https://docs.nvidia.com/networking/display/intrcnctcabreqndr400eth and its mpo/lc+cable+requirements
    page (2025-09/10)'
  nv-faq: 'https://docs.nvidia.com/networking/display/cablemanagfaq and its cable+and+connector+definitions page'
  nv-sr: 'https://docs.nvidia.com/networking/display/{800GMMA4Z00NS/Overview, MMA4Z00NS400T,
    MMA4Z00NS400T/Connectivity+Scenarios, MMA1Z00NS400T/Overview}'
  nv-dr: 'https://docs.nvidia.com/networking/display/{800gmms4x00ns/specifications, 800GMMS4X00NS/Overview,
    mms4x00nm800g500m/application+overview, mms4x00ns400/overview}'
  nv-fr: 'https://docs.nvidia.com/networking/display/mms4x50nm800g2kmpub/application+overview'
  nv-dac: 'https://docs.nvidia.com/networking/display/{mcp7y00nxxx800pub/ordering+information, MCP7Y10NXXX800Gpub,
    mcp7y50nxxx800pub/use+cases, MCP7Y60HXXX400pub, MCP7Y70HXXX400pub, mca7j60nxxx800pub/overview,
    mcp4y10nxxx2x400pub/specifications}'
  nv-cx7: 'https://docs.nvidia.com/networking/display/connectx7vpiocp3/supported+interfaces'
  nv-cx8: 'https://docs.nvidia.com/networking/display/{connectx8supernic/supported-interfaces,
    connectx8firmwarev40441036/changes+and+new+feature+history}'
  nv-bf3: 'https://docs.nvidia.com/networking/display/BlueFieldDPUBSPv422/Supported+Platforms+and+Interoperability;
    docs.nvidia.com/doca/sdk/DOCA+Release+Notes'
  nv-basepod:
    'https://docs.nvidia.com/dgx-basepod/reference-architecture-infrastructure-foundation-enterprise-ai/latest/core-components.html'
  nv-h100: 'DGX H100 User Guide table 6, mirrored at https://www.easymanua.ls/nvidia/dgx-h100/manual?p=19'
  nv-catalog: 'third-party digest of networking-docs.nvidia.com, as of 2026-08-28; ordering numbers as of 2026-10-23
    (second-hand)'
  lenovo-cx8: 'Lenovo ConnectX-8 8240 product guide, mirrored at manuals.plus;
    https://www.naddod.com/pt/products/nvidia-networking/102802'
  jvd: 'Juniper Validated Design platform table (second-hand)'
  jnpr-hw: 'change note citing the QFX5230 and QFX5240 hardware guides (second-hand)'
  buffers: 'community table of switch ASICs and buffers (second-hand)'
  cisco-sg2: 'notes citing the Cisco N9364E-SG2 data sheet (second-hand)'
  ipinfusion: 'https://www.ipinfusion.com/technology/tomahawk-5/ (second-hand)'
  xe7: 'https://nand-research.com/arista-networks-next-generation-1-6-terabit-portfolio-for-ai-fabrics/5/ ;
    https://techinsyte.com/arista-launches-1-6t-7060xe7-series-for-ai-fabrics/ (second-hand)'
  arista-7050x3: 'Arista 7050X3 data sheet, mirrored at https://manualmachine.com/arista/7050sx348yc8/18236127-datasheet'
  arista-7050x4: 'two catalogs that cite the Arista 7050X4 data sheet (second-hand)'
  sfp28: 'https://blogs.cisco.com/sp/25g-transceiver-faq ; module inventories and lists with Arista''s numbers (second-hand)'
  arista-7800: 'https://www.arista.com/en/qsg-7800-series/7800-series-preparation ; the 7800R3 architecture paper, mirrored
    at https://manualmachine.com/arista/7800r3/17916898-user-manual'
  arista-7800-parts: 'a list of the parts and slots of DCS-7804R3-BND, citing Arista''s guide and data sheet (second-hand)'
  arista-drivers: 'Arista''s SONiC platform drivers: the typical draw of each line card'
  cumulus-platforms: 'What''s New in Cumulus Linux 5.13: Platforms'
  xdr-manual: 'notes citing NVIDIA''s Q32xx and Q34xx user manual and data sheet (second-hand)'
  nvos-tests: 'a public copy of NVIDIA''s NVOS tests (ngts): the port names of each model'
  arista-800: 'digest of the Arista 800G optics FAQ (second-hand)'
  breakout-400:
    'https://www.fiberolink.com/how-can-i-break-out-a-400g-port-and-connect-to-100g-qsfp-ports-on-existing-platforms
    (second-hand)'
  dell: 'third-party digests of Dell spec sheets (second-hand)'
  power: 'third-party notes quoting NVIDIA power figures (second-hand)'
  thor: 'third-party Broadcom NIC guide and a VPD sample (second-hand)'
  dpdk: 'https://doc.dpdk.org/guides-26.07/nics/ionic.html'
  amd-ug: 'https://docs.amd.com/r/en-US/ug1801-ai-nic-pollara-400-ops-guide/ (Configuration Overview, rev 1.9)'
  b3140h: 'mlxconfig output from a B3140H (second-hand)'
  dgx-notes: 'third-party notes citing the DGX user guides and data sheets (second-hand)'
  dgx-table: 'https://flashgenius.net/guides/ai-server-systems-amp-platform-design-ncp-aii-guide (second-hand)'
  mi300: 'https://gpu.blog/gpus/instinct-mi300x-mi300x (second-hand)'
  fluke: 'https://www.flukenetworks.com/blog/cabling-chronicles/short-reach-singlemode-puts-reflectance-radar
    (2025-10-15) (second-hand)'
  tia: 'https://www.tiafotc.org/ieee-802-3-ethernet-standards-update/multimode-standards-update/400gbase-sr4-2/
    (second-hand)'
  flexoptix: 'https://www.flexoptix.net/en/blog/2018/06/the-400g-overview/ (second-hand)'
  fr4: 'https://ascentoptics.com/blog/why-choose-400g-qsfp-dd-fr4 (second-hand)'
  sr4: 'https://www.ascentcomtec.com/mobile.php/Solution/detail/id/449.html (QSFP112 SR4 data sheet)'
  dr4-224: 'https://www.aicplight.com/article_detail/172 (second-hand)'
  aec: 'https://ydfiberoptic.com/800g-osfp-aec-active-electrical-cable (second-hand)'
  cords: 'inventories and reseller lists showing NVIDIA MFP7E part numbers (second-hand)'
  quote: 'a reseller parts list for a 64-node B300 cluster, about 2026-08 (part numbers and lead times only)
    (second-hand)'
  sn5600-nvue: 'an SN5600''s own platform record, kept in a public test'
  amd-smi: 'amd-smi output, kept in a public file'
  nv-doca: 'https://docs.nvidia.com/doca/sdk/DOCA+Release+Notes'
  h200-notes: 'notes quoting NVIDIA''s manuals, 2026-09-30 (second-hand)'
  qm-list: 'reference lists citing resellers (second-hand)'
  juniper-notes: 'a hardware library''s Juniper builds (second-hand)'
  rubin-ra: 'a transcription of NVIDIA''s Rubin NVL8 SuperPOD parts table (second-hand)'
  superpod-tables: 'public copies of NVIDIA''s SuperPOD parts tables and LinkX list (second-hand)'
  ufm-appliances: 'a digest of networking-docs.nvidia.com/ufmenterprisendrhwum and /ufmenterprisexdrhw, 2026-11-02
    (second-hand)'
  superpod-h100: 'a public copy of NVIDIA''s DGX H100 SuperPOD reference architecture, RA-11333-001 V11, table 8'
  nv-mcp7y00: 'https://docs.nvidia.com/networking/display/mcp7y00nxxx800pub/ordering+information (2025-06-24)'
  cumulus-notes: 'Cumulus Linux release notes, issue 3436287, from a public copy'
  cable-lists: 'public inventories, parts lists and switch output that show NVIDIA''s cables by number (second-hand)'
  nv-gb200: 'https://docs.nvidia.com/dgx/dgxgb200-user-guide/hardware.html'
  nv-gb300: 'https://docs.nvidia.com/enterprise-reference-architectures/nvl72-ai-factory/latest/components.html'
  nv-rubin: 'https://docs.nvidia.com/dgx-superpod/reference-architecture/scalable-infrastructure-rubinx86/latest/
    {network-fabrics, dgx-superpod-components}.html'
  rubin-notes: 'notes on NVIDIA''s Rubin NVL8 SuperPOD and its parts table, and on its data sheet''s revision of 2026-09
    (second-hand)'
  nv-nic-operator: 'github.com/Mellanox/nic-configuration-operator @3faed91b (2026-05): bindata/spectrum-x/RA2.2.yaml
    (the lanes of two and four planes); README.md @8bfbeb3'
  mrc: 'translations of Resilient AI Supercomputer Networking using MRC and SRv6 (arXiv 2605.04333), table 1
    (second-hand)'
  cx8-ndr: 'an operator''s mlxconfig script for HGX B300 servers: one InfiniBand port on four lanes (second-hand)'
  bf4: 'a BlueField-4''s Redfish model name, in a server-management project''s test data (second-hand)'
  mi355: 'a planning catalog citing AMD''s MI355X platform brochure and MI3XX reference design (second-hand)'
  qsfp112-fr4: 'notes citing the QSFP112 FR4 data sheets of Cisco, Naddod and Edgeoptic (second-hand)'
  dac-2x200: 'a table of NVIDIA''s 400GbE breakouts, a test suite''s list of cables, and notes on Cisco''s 400G data sheet
    (second-hand)'
  nv-rack: 'github.com/NVIDIA/ncx-infra-controller-rest @3e51a84f (2026-05): rla/examples/rack-create-example.json'
  nvl72: 'https://setloop.io/blog/gb200-nvl72-architecture (second-hand)'
  nv-spectrum-x: 'https://docs.nvidia.com/networking/network-operator/v26.4.0/spectrum-x/spectrum-x-configuration'
  bnxt: 'Broadcom bnxt_setupcc.sh 239.1.170.0, from a public copy'
  cumulus-tables: 'github.com/CumulusNetworks/docs @ad804834:
    content/cumulus-linux-515/Layer-3/Routing/Forwarding-Table-Size-and-Profiles.md (default profile, k read as 1,000)'
  eos-dlb: 'pyavd 6.4.0 schema, ip_hardware.fib.load_balance_distribution.dynamic.flow_set_size (size 1; it names no
    model)'
  junos-dlb: 'https://juniper.net/documentation/us/en/software/junos/ai-ml-evo/topics/topic-map/flowset-table-size.html
    (2024-11-12; 32,768 entries at the smallest flowset size, 256; the part read names no model)'
  ib-credits: 'accounts of the InfiniBand specification''s flow control: at most 2,048 credits of 64 bytes for a virtual
    lane; one cites US patent 7,952,998 and Yu et al., Bifrost, ICNP 2023 (second-hand)'
  mlnx-long-haul: 'https://patents.google.com/patent/US9584429B2 (Mellanox; its abstract: credits may count larger blocks
    on long links; it names no product)'
  sn6000-ld: 'digests of NVIDIA''s SN6000 hardware manual and of a Dell data sheet: the -LD models are liquid-cooled
    (second-hand)'
  nv-dcqcn: 'https://networking-docs.nvidia.com/doca/archive/3-4-0/dcqcn-cc-parameters (ConnectX-4 and later)'
  mlxconfig-dcqcn: 'public listings of `mlxconfig query`, for RPG_TIME_RESET, RPG_THRESHOLD, RPG_AI_RATE, RPG_HAI_RATE
    and CLAMP_TGT_RATE (second-hand)'
  hpcc: 'github.com/alibaba-edu/High-Precision-Congestion-Control @9f4be2a9 (Li et al., SIGCOMM 2019): its ns-3 presets
    dcqcn and dcqcn_paper, from a record of runs with them'
