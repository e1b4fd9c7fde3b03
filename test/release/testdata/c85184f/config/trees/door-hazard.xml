<root BTCPP_format="4">
  <!-- Do not copy this tree. Sequence resumes at its running child, so the door is checked only once. -->
  <BehaviorTree ID="DoorHazard">
    <Sequence>
      <Condition ID="IsDoorOpen"/>
      <Action ID="ApproachDoor"/>
      <Action ID="WalkThrough"/>
    </Sequence>
  </BehaviorTree>
</root>
