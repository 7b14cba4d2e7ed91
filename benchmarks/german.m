-- German's cache-coherence protocol in Murphi, with the states of the case german. rumur.py sets N and runs it.
const N: 4; D: 2;
type Node: scalarset(N); Data: scalarset(D);
  Line: enum {I, S, E};
  Cmd: enum {None, ReqS, ReqE, Inv, InvAck, GntS, GntE};
  Msg: record cmd: Cmd; data: Data; end;
  Client: record line: Line; data: Data; request: Cmd; grant: Msg; ack: Msg; sharer: boolean; toinv: boolean; end;
var c: array [Node] of Client; exclusive: boolean; command: Cmd; requester: Node; memory: Data; latest: Data;
ruleset d: Data do startstate begin
  for i: Node do c[i].line := I; c[i].request := None; c[i].grant.cmd := None; c[i].ack.cmd := None; c[i].sharer := false; c[i].toinv := false; end;
  exclusive := false; command := None; memory := d; latest := d; end; end;
ruleset i: Node do
  ruleset d: Data do rule "Store" c[i].line = E ==> begin c[i].data := d; latest := d; end; end;
  rule "SendReqS" c[i].request = None & c[i].line = I ==> begin c[i].request := ReqS; end;
  rule "SendReqE" c[i].request = None & c[i].line != E ==> begin c[i].request := ReqE; end;
  rule "RecvReq" c[i].request != None & command = None ==> begin
    command := c[i].request; requester := i; c[i].request := None; for j: Node do c[j].toinv := c[j].sharer; end; end;
  rule "SendInv" c[i].grant.cmd = None & c[i].toinv & (command = ReqE | command = ReqS & exclusive) ==> begin
    c[i].grant.cmd := Inv; c[i].toinv := false; end;
  rule "SendGntS" command = ReqS & requester = i & c[i].grant.cmd = None & !exclusive ==> begin
    c[i].grant.cmd := GntS; c[i].grant.data := memory; c[i].sharer := true; command := None; undefine requester; end;
  rule "SendGntE" command = ReqE & requester = i & c[i].grant.cmd = None & !exclusive & forall j: Node do !c[j].sharer end ==> begin
    c[i].grant.cmd := GntE; c[i].grant.data := memory; c[i].sharer := true; exclusive := true; command := None; undefine requester; end;
  rule "SendInvAck" c[i].grant.cmd = Inv & c[i].ack.cmd = None ==> begin
    c[i].grant.cmd := None; c[i].ack.cmd := InvAck; if c[i].line = E then c[i].ack.data := c[i].data; end;
    c[i].line := I; undefine c[i].data; end;
  rule "RecvGnt" c[i].grant.cmd = GntS | c[i].grant.cmd = GntE ==> begin
    c[i].line := c[i].grant.cmd = GntS ? S : E; c[i].data := c[i].grant.data; c[i].grant.cmd := None; undefine c[i].grant.data; end;
  rule "RecvInvAck" c[i].ack.cmd = InvAck & command != None ==> begin
    c[i].ack.cmd := None; c[i].sharer := false;
    if exclusive then exclusive := false; memory := c[i].ack.data; end; undefine c[i].ack.data; end;
end;
invariant "control" forall i: Node do forall j: Node do (i != j & c[i].line = E) -> c[j].line = I end end;
invariant "data" (exclusive | memory = latest) & forall i: Node do c[i].line != I -> c[i].data = latest end;
