// The baseline beside this file holds the fault in i24. The one in index came later.
module attributes {dlti.dl_spec = #dlti.dl_spec<
  index = 0,
  i24 = dense<24> : vector<2xi64>>} {
}
